import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** Forbids imports, static or lazy, whose path matches. */
function forbid(files, pattern, message) {
  const source = `Literal.source[value=/${pattern.replaceAll('/', '\\u002F')}/]`;
  return { files, rules: { 'no-restricted-syntax': ['error', { selector: source, message }] } };
}

const inPackage = (name, folders = '') => [`packages/${name}/src/${folders}**/*.ts`];
const ABOVE_COMPILER = '/(runtime|tools)/src/|^runwide';

const layers = [
  forbid(inPackage('format'), `^[^.]|/compiler/src/|${ABOVE_COMPILER}`, 'The format imports nothing.'),
  forbid(inPackage('compiler'), ABOVE_COMPILER, 'The compiler imports only the format.'),
  forbid(
    inPackage('compiler', '{ir,simplify,analysis,loops,lower,library}/'),
    `${ABOVE_COMPILER}|/(schedule|targets|front)/`,
    'What all targets share knows nothing of the front end, a schedule or a target.',
  ),
  forbid(
    inPackage('compiler', 'targets/{wasm,js}/'),
    `${ABOVE_COMPILER}|/wgsl/|/schedule/(?!barriers/)`,
    "The CPU's targets share the rewrites in loops/, and none of the GPU's schedule, search or target.",
  ),
  forbid(
    inPackage('runtime'),
    '/tools/src/|/compiler/src/(?!(targets/\\w+|analysis/sharing|gradient)/entry\\.js$)',
    'The runtime reaches the compiler only through an entry.',
  ),
];

export default defineConfig(
  globalIgnores(['**/dist', '**/generated', 'test/stored/version-*', '**/.*/']),
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: { ...globals.node, ...globals.browser } },
    linterOptions: { reportUnusedDisableDirectives: 'error' },
    rules: {
      eqeqeq: 'error',
      'no-eval': 'error',
      'no-new-func': 'error',
      '@typescript-eslint/consistent-type-imports': ['error', { disallowTypeAnnotations: false }],
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  layers,
);
