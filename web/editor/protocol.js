/* What the editor's page and `tickwood edit` say to each other: JSON texts over one WebSocket.
 *
 * The page is web/editor/index.html, at /editor/index.html?token=TOKEN, and opens
 * /socket?token=TOKEN. All of web/ is served by its path there, and needs no token.
 *
 * The server holds the files' bytes, and the page never writes XML. A new page is sent `hello`,
 * `palette` and `document`. After each change, by any page, all get `document` again, and before it
 * `palette` if that has changed. Each command is answered once, in order, and after the `document`
 * that it led to: with `done`, `error`, `keys`, `text` or `ran`, which carry the command's `id`.
 *
 * An element is named by its place in `elements`, which holds only for that revision. So a command
 * that names one also gives the revision, and is refused as `stale` if that is not the newest. */

export const PROTOCOL = 1;

/**
 * @typedef {object} Hello
 * @property {'hello'} type
 * @property {number} protocol
 * @property {string} title The first file.
 * @property {string | null} scenario The text of the file that --scenario names.
 */

/**
 * @typedef {'action' | 'condition' | 'control' | 'decorator' | 'subtree'} Kind
 *
 * @typedef {object} Port
 * @property {'children' | 'leaves'} [on] Where it is written, if not on the node itself.
 * @property {string} name
 * @property {'in' | 'out' | 'inout'} direction
 * @property {string} type Such as "number" or "script"; "any" if it is not known.
 * @property {string} [default]
 * @property {string} [description]
 * @property {string[]} [choices] The only words that it takes, besides an entry in braces.
 * @property {boolean} [required]
 *
 * @typedef {object} NodeType
 * @property {string} name Its tag; for a tree, the ID of a <SubTree>.
 * @property {Kind} kind
 * @property {'builtin' | 'added' | 'provided' | 'model' | 'tree' | 'unknown'} origin `added` is a
 *     plugin's; `provided` is Nav2's, a ROS node or a node file's; `unknown` is only used in the
 *     files, and has the ports that they give it.
 * @property {string} [description]
 * @property {Port[]} ports
 * @property {boolean} openPorts It takes others too.
 * @property {number} minChildren
 * @property {number | null} maxChildren Null for any number.
 * @property {string[]} outcomes The named ones, besides SUCCESS and FAILURE.
 *
 * @typedef {object} Palette
 * @property {'palette'} type
 * @property {NodeType[]} types
 * @property {Port[]} common What any node takes: `_skipIf`, `_autonomy` and so on.
 */

/**
 * @typedef {[name: string, value: string]} Attribute The value as it is read, with no escapes.
 *
 * @typedef {object} Element As it is written, so <root>, <BehaviorTree>, <include> and the models
 *     too. A parent comes before its children, and they in their order.
 * @property {number | null} parent Null for the root of a file.
 * @property {string} tag
 * @property {Attribute[]} attributes
 * @property {number} line
 * @property {string} [type] Its NodeType's name, where that is not the tag: <Action ID="Dock"/>,
 *     <SubTree ID="Patrol"/>, or another spelling of a built-in.
 * @property {string} [comment] The comments that go with it.
 *
 * @typedef {object} File
 * @property {string} name
 * @property {number | null} root In `elements`; null if the file does not parse.
 * @property {boolean} writable It was named on the command line.
 * @property {boolean} unsaved
 *
 * @typedef {object} Finding
 * @property {'error' | 'warning'} severity
 * @property {string} message
 * @property {string} [suggestion]
 * @property {string} [rule]
 * @property {string} [excerpt] The line.
 * @property {string} [file] Its name.
 * @property {number} [line]
 * @property {number} [column]
 * @property {number} [element]
 * @property {string} [attribute]
 *
 * @typedef {object} Document
 * @property {'document'} type
 * @property {number} revision It only ever rises, also with undo.
 * @property {File[]} files The first names the main tree.
 * @property {Element[]} elements Of all the files.
 * @property {number | null} main The <BehaviorTree> that would be run.
 * @property {Finding[]} findings
 * @property {string | null} undo What would be undone, such as "move Sequence".
 * @property {string | null} redo
 */

/**
 * @typedef {{type: 'done', id: number, element: number | null}} Done The element, in the new
 *     revision, that an edit made, moved or changed.
 *
 * @typedef {object} Refusal Nothing was changed.
 * @property {'error'} type
 * @property {number | null} id
 * @property {'stale' | 'changed' | 'refused'} cause `changed`: a file on disk is no longer what was
 *     opened or last saved.
 * @property {string} text
 *
 * @typedef {object} Keys Those that an element can name, without braces.
 * @property {'keys'} type
 * @property {number} id
 * @property {{name: string, type: string, written: boolean}[]} keys
 *
 * @typedef {{type: 'text', id: number, file: number, text: string, encoding: Encoding}} Text
 * @typedef {'UTF-8' | 'UTF-16LE' | 'UTF-16BE' | 'ISO-8859-1'} Encoding That of the file.
 *
 * @typedef {object} Tick
 * @property {number} time In seconds.
 * @property {string} status RUNNING, SUCCESS, FAILURE, SKIPPED or ERROR.
 * @property {[element: number, letter: string][]} statuses The last thing that each element did in
 *     this tick: r running, s success, f failure, k skipped, e error, h halted. Those that did
 *     nothing are left out.
 * @property {[key: string, text: string][]} values The root entries that changed.
 * @property {number[]} waiting The transitions and gated nodes that wait for an operator.
 *
 * @typedef {object} Ran
 * @property {'ran'} type
 * @property {number} id
 * @property {number} revision
 * @property {Tick[]} ticks From tick 1.
 * @property {boolean} cut It was stopped at a limit, before its end.
 * @property {Finding[]} findings Why it could not start, or its error at run time.
 *
 * @typedef {Hello | Palette | Document | Done | Refusal | Keys | Text | Ran} Message
 */

/**
 * A place is a `parent` and the child that is to come next, `before`, or null for the end.
 *
 * - `insert` takes a new element with all below it. `wrap` puts one around an element, which
 *   becomes its first child; `unwrap` leaves an element's children in its place.
 * - `move`, `duplicate` and `delete` take the element's comments along.
 * - `set` with a null value removes the attribute. It changes nothing else.
 * - `addTree` adds an empty <BehaviorTree>, and keeps the main tree the main one.
 * - `rename` gives a <BehaviorTree> a new ID, or a <State> or a node a new name, with every use.
 * - `renameOutcome` renames an outcome as the element spells it: a <Transition> in `on` or `to`, an
 *   <EndWith>, or a machine or concurrence in its lists.
 * - `renameKey` renames a blackboard key as it is seen from the element.
 * - `setText` replaces a whole file, which is how one that does not parse is mended.
 * - `batch` is several edits as one step, or none of them. Each names elements as the one before
 *   left them, and -1 is the element that that one gave.
 *
 * @typedef {{tag: string, attributes?: Attribute[], children?: Fresh[]}} Fresh
 *
 * @typedef {{type: 'insert', parent: number, before: number | null, node: Fresh}
 *     | {type: 'move', element: number, parent: number, before: number | null}
 *     | {type: 'wrap', element: number, node: Fresh}
 *     | {type: 'delete' | 'duplicate' | 'unwrap', element: number}
 *     | {type: 'set', element: number, name: string, value: string | null}
 *     | {type: 'addTree', file: number, name: string}
 *     | {type: 'rename', element: number, to: string}
 *     | {type: 'renameOutcome' | 'renameKey', element: number, from: string, to: string}
 *     | {type: 'setText', file: number, text: string}} Edit
 *
 * `save` writes every unsaved file. After a refusal as `changed`, the user may `save` with
 * `overwrite`, which is only for the version that caused it; or `reload`, which takes the files
 * that have changed on disk, as a step that can be undone.
 *
 * `text` gives all of a file that is writable or that parses.
 *
 * `run` uses --scenario where `scenario` is null, and the main tree where `tree` is left out. A
 * leaf that is not built in and has no mock succeeds.
 *
 * @typedef {Edit
 *     | {type: 'batch', edits: Edit[]}
 *     | {type: 'undo' | 'redo' | 'reload'}
 *     | {type: 'save', overwrite?: boolean}
 *     | {type: 'keys', element: number}
 *     | {type: 'text', file: number}
 *     | {type: 'run', scenario: string | null, tree?: string}} Request
 *
 * @typedef {Request & {id: number, revision: number}} Command At most 1 MiB.
 */
