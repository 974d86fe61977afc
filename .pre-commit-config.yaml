# Local hooks only, so that pre-commit needs no network.
repos:
  - repo: local
    hooks:
      - id: format
        name: Java format
        entry: scripts/mvn --quiet spotless:check
        language: system
        types: [java]
        pass_filenames: false
      - id: shellcheck
        name: ShellCheck
        entry: scripts/shellcheck
        language: system
        types: [shell]
        pass_filenames: false
      - id: generated
        name: Generated files
        entry: scripts/generated check
        language: system
        files: ^(api/|acl/|manifests/|docs/.*-reference\.md)
        pass_filenames: false
