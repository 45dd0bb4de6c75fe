version: "2"
run:
  allow-parallel-runners: true
linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usetesting
  settings:
    errcheck:
      exclude-functions:
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disableStutteringCheck]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unexported-return
        - name: unreachable-code
        - name: var-naming
  exclusions:
    # wiregen's output is held to the same rules as other code. That of other generators is not.
    generated: disable
    paths: ['\.pb\.go$', 'tuple_gen\.go$']
    rules:
      # unconvert would have us drop the float conversions that stop the compiler fusing a*b + c.
      - linters: [unconvert]
        source: "float(32|64)\\("
      - linters: [gocritic]
        path: example_test\.go
        text: exitAfterDefer
      - linters: [errcheck]
        path: _test\.go
        text: "Close(Now)?`"
formatters:
  enable:
    - gofmt
    - goimports
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
