/* Starts the parts of the editor. They are drawn in this order. */

import { addPageIcons } from '../icons.js';
import { startKeys } from '../keys.js';
import { startTheme } from '../theme.js';
import { startDock } from './dock.js';
import { startFindings } from './findings.js';
import { startInspector } from './inspector.js';
import { connect } from './link.js';
import { startPalette } from './palette.js';
import { startRun } from './run.js';
import { startSaving } from './saving.js';
import { startSearch } from './search.js';
import { startSheet, viewport } from './sheet.js';
import { startShortcuts } from './shortcuts.js';
import { startStage } from './stage.js';
import { startTabs } from './tabs.js';
import { startXml } from './xml.js';

addPageIcons();
startTheme();
startSheet();
startTabs();
startStage();
startSearch();
startPalette();
startInspector();
startFindings();
startDock();
startRun();
startXml();
startSaving();
startShortcuts();
startKeys();
viewport.focus();
connect();
