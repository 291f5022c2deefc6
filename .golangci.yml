version: "2"

run:
  build-tags: [ci, migrated_fynedo, live, wine, bench]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, nolintlint, revive, unconvert, unparam]
  settings:
    # Which of our packages each one may import. Tests are exempt.
    depguard:
      rules:
        protocol:
          list-mode: lax
          files: ["${base-path}/ptyhost/protocol/**", "!$test"]
          allow: [turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        history:
          list-mode: lax
          files: ["${base-path}/ptyhost/history/**", "!$test"]
          allow: [turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        vt:
          list-mode: lax
          files: ["${base-path}/ptyhost/vt/**", "!$test"]
          allow: [turnview/ptyhost/history, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        ptyhost:
          list-mode: lax
          files: ["${base-path}/ptyhost/*.go", "!$test"]
          allow: [turnview/ptyhost/]
          deny: [{pkg: turnview}]
        session:
          list-mode: lax
          files: ["${base-path}/session/*.go", "!$test"]
          allow: [turnview/session/, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        leaves:
          list-mode: lax
          files: ["${base-path}/session/control/**", "${base-path}/session/settings/**", "${base-path}/session/changes/**", "${base-path}/session/internal/**", "${base-path}/assets/**", "${base-path}/ptyhost/job/**", "${base-path}/*.go", "${base-path}/fixtures/**", "!$test"]
          deny: [{pkg: turnview}]
        agent:
          list-mode: lax
          files: ["${base-path}/session/agent/**", "!${base-path}/session/agent/internal/eventtest/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/agent/demo, turnview/session/agent/internal, turnview/session/internal, turnview/ptyhost/job, turnview/assets, turnview/fixtures$]
          deny: [{pkg: turnview}]
        store:
          list-mode: lax
          files: ["${base-path}/session/store/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/internal]
          deny: [{pkg: turnview}]
        exchange:
          list-mode: lax
          files: ["${base-path}/session/exchange/**", "!$test"]
          allow: [turnview/session]
          deny: [{pkg: turnview}]
        transcript:
          list-mode: lax
          files: ["${base-path}/session/transcript/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/changes, turnview/session/control, turnview/session/transcript/, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        termview:
          list-mode: lax
          files: ["${base-path}/ui/termview/**", "!$test"]
          allow: [turnview/ui/termview, turnview/ptyhost/history, turnview/ptyhost/vt]
          deny: [{pkg: turnview}]
        ui:
          list-mode: lax
          files: ["${base-path}/ui/*.go", "${base-path}/ui/internal/conversation/**", "!$test"]
          allow: [turnview/ui/, turnview/ptyhost, turnview/session, turnview/assets]
          deny: [{pkg: turnview}]
        headless:
          list-mode: lax
          files: [$all, "!${base-path}/ui/**", "!${base-path}/cmd/turnview/*.go"]
          deny: [{pkg: fyne.io}, {pkg: turnview/ui}]
