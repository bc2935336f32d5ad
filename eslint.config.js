import js from '@eslint/js';
import globals from 'globals';

// Users' names and values must stay text.
const MARKUP = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe', 'srcdoc'];

export default [
    js.configs.recommended,
    {
        rules: {
            eqeqeq: 'error',
            'max-len': ['error', 100],
            'no-eval': 'error',
            'no-implied-eval': 'error',
            'no-new-func': 'error',
            'no-var': 'error',
            'prefer-const': 'error',
            'no-restricted-syntax': [
                'error',
                ...MARKUP.map((name) => ({
                    selector: `Identifier[name="${name}"]`,
                    message: 'Make elements and text nodes, with web/dom.js.',
                })),
            ],
        },
    },
    { files: ['web/**'], languageOptions: { globals: globals.browser } },
    // These pass functions to the page as well.
    {
        files: ['tests/web/**', 'bench/**'],
        languageOptions: { globals: { ...globals.node, ...globals.browser } },
    },
];
