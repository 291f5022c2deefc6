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
          files: ["${base-path}/session/control/**", "${base-path}/session/settings/**", "${base-path}/session/internal/files/**", "${base-path}/session/internal/git/**", "${base-path}/session/internal/lines/**", "${base-path}/session/internal/notify/**", "${base-path}/assets/**", "${base-path}/ptyhost/job/**", "${base-path}/*.go", "${base-path}/fixtures/**", "!$test"]
          deny: [{pkg: turnview}]
        agent:
          list-mode: lax
          files: ["${base-path}/session/agent/**", "${base-path}/session/internal/adapter/**", "!${base-path}/session/internal/adapter/eventtest/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/agent/demo, turnview/session/internal/adapter, turnview/session/internal/files, turnview/session/internal/keeper, turnview/session/internal/lines, turnview/session/internal/spool, turnview/assets, turnview/fixtures$]
          deny: [{pkg: turnview}]
        keeper:
          list-mode: lax
          files: ["${base-path}/session/internal/keeper/**", "!$test"]
          allow: [turnview/session/internal/idle, turnview/session/internal/lines, turnview/ptyhost/job]
          deny: [{pkg: turnview}]
        # These know files and git, but no conversation.
        files:
          list-mode: lax
          files: ["${base-path}/session/changes/**", "${base-path}/session/internal/diff/**", "${base-path}/session/internal/snapshot/**", "${base-path}/session/internal/undo/**", "!$test"]
          allow: [turnview/session/internal/diff, turnview/session/internal/files, turnview/session/internal/git, turnview/session/internal/snapshot, turnview/session/internal/undo]
          deny: [{pkg: turnview}]
        workspace:
          list-mode: lax
          files: ["${base-path}/session/internal/workspace/**", "${base-path}/session/internal/worktree/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/store, turnview/session/transcript$, turnview/session/internal/diff, turnview/session/internal/files, turnview/session/internal/git, turnview/session/internal/keeper, turnview/session/internal/snapshot, turnview/session/internal/undo, turnview/session/internal/worktree]
          deny: [{pkg: turnview}, {pkg: net}]
        store:
          list-mode: lax
          files: ["${base-path}/session/store/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/internal/files, turnview/session/internal/gramindex, turnview/session/internal/item, turnview/session/internal/markdown, turnview/session/internal/rich]
          deny: [{pkg: turnview}]
        text:
          list-mode: lax
          files: ["${base-path}/session/internal/markdown/**", "${base-path}/session/internal/rich/**", "!$test"]
          allow: [turnview/session/internal/rich, turnview/session/control, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        item:
          list-mode: lax
          files: ["${base-path}/session/internal/item/**", "!$test"]
          allow: [turnview/session/agent$]
          deny: [{pkg: turnview}]
        # The engine has no screen, no socket and no particular agent.
        engine:
          list-mode: lax
          files: ["${base-path}/session/internal/engine/**", "${base-path}/session/internal/policy/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/control, turnview/session/store, turnview/session/transcript$, turnview/session/internal/diff, turnview/session/internal/files, turnview/session/internal/idle, turnview/session/internal/item, turnview/session/internal/picture, turnview/session/internal/policy, turnview/session/internal/workspace]
          deny: [{pkg: turnview}, {pkg: net}]
        runner:
          list-mode: lax
          files: ["${base-path}/session/internal/runner/**", "!$test"]
          allow: [turnview/session/control, turnview/session/store, turnview/session/internal/engine, turnview/session/internal/files, turnview/session/internal/item, turnview/session/internal/lines]
          deny: [{pkg: turnview}]
        viewer:
          list-mode: lax
          files: ["${base-path}/session/internal/viewer/**", "!$test"]
          allow: [turnview/ptyhost/protocol, turnview/session/control, turnview/session/store, turnview/session/transcript$, turnview/session/internal/engine, turnview/session/internal/idle, turnview/session/internal/item, turnview/session/internal/lines]
          deny: [{pkg: turnview}]
        registry:
          list-mode: lax
          files: ["${base-path}/session/internal/registry/**", "!$test"]
          allow: [turnview/session/agent, turnview/session/internal/adapter, turnview/session/internal/files, turnview/session/settings]
          deny: [{pkg: turnview}]
        client:
          list-mode: lax
          files: ["${base-path}/session/client/**", "!$test"]
          allow: [turnview/session, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        exchange:
          list-mode: lax
          files: ["${base-path}/session/exchange/**", "!$test"]
          allow: [turnview/session]
          deny: [{pkg: turnview}]
        transcript:
          list-mode: lax
          files: ["${base-path}/session/transcript/**", "!$test"]
          allow: [turnview/session/agent$, turnview/session/changes, turnview/session/control, turnview/session/internal/diff, turnview/session/internal/item, turnview/session/internal/markdown, turnview/session/internal/rich, turnview/session/transcript/, turnview/ptyhost/protocol]
          deny: [{pkg: turnview}]
        termview:
          list-mode: lax
          files: ["${base-path}/ui/termview/**", "!$test"]
          allow: [turnview/ui/termview, turnview/ui/internal/atlas, turnview/ui/internal/ime, turnview/ui/internal/paint, turnview/ui/internal/typeset, turnview/ptyhost/history, turnview/ptyhost/protocol, turnview/ptyhost/vt]
          deny: [{pkg: turnview}]
        # The window reaches the store, git, sockets and projects only through session/client.
        ui:
          list-mode: lax
          files: ["${base-path}/ui/**", "!${base-path}/ui/internal/bench/**", "!${base-path}/ui/internal/panetest/**", "!${base-path}/ui/internal/uitest/**", "!$test"]
          allow: [turnview/ui/, turnview/ptyhost, turnview/assets, turnview/session/client, turnview/session/agent$, turnview/session/control, turnview/session/settings, turnview/session/transcript$]
          deny: [{pkg: turnview}, {pkg: database/sql}, {pkg: modernc.org}, {pkg: net$}, {pkg: net/http}]
        # Only package ui knows the panes, so none can reach another.
        panes:
          list-mode: lax
          files: ["${base-path}/ui/internal/**", "!${base-path}/ui/internal/bench/**"]
          deny: [{pkg: turnview/ui$}, {pkg: turnview/ui/internal/chat}, {pkg: turnview/ui/internal/review}, {pkg: turnview/ui/internal/sidebar}, {pkg: turnview/ui/internal/termtab}]
        conversation:
          list-mode: lax
          files: ["${base-path}/ui/internal/conversation/**", "${base-path}/ui/internal/draft/**"]
          deny: [{pkg: fyne.io}]
        headless:
          list-mode: lax
          files: [$all, "!${base-path}/ui/**", "!${base-path}/cmd/turnview/*.go"]
          deny: [{pkg: fyne.io}, {pkg: turnview/ui}]
