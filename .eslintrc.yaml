# For the viewer's JavaScript. Debian's ESLint reads the language of 2019.
root: true
extends: eslint:recommended
env: {browser: true, es6: true}
globals: {DecompressionStream: readonly}
parserOptions: {ecmaVersion: 2019, sourceType: module}
rules:
  consistent-return: error
  eqeqeq: error
  max-len: [error, 120]
  no-eval: error
  no-restricted-properties:  # Names and labels must stay text.
    [error, {property: innerHTML}, {property: outerHTML}, {property: insertAdjacentHTML}]
  no-shadow: error
  no-trailing-spaces: error
  no-var: error
  prefer-const: error
  quotes: [error, double]
  semi: error
