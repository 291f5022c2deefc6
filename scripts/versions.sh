# shellcheck shell=bash disable=SC2034
# The tools that tests use. fixtures/testkit names the same Pi versions.
pi_versions=(1.10.0 0.86.1)
node_version=24
typescript_version=7.1.2
golangci_version=2.15.0
codex_version=0.177.3
codex_acp_version=0.16.0
claude_version=2.1.328
opencode_version=1.18.33
gemini_version=0.61.0
new_codex_acp_version=2.13.0
claude_acp_version=0.101.0
actionlint_version=1.7.12
apidiff_version=0.0.0-20261121134650-e1094eeca1b5
# The commits whose exported Go API has to keep working.
releases=(7b8a575b270f381d8013d4202cbd52c0ed395bb6)
# The tools that packaging uses.
nfpm_version=2.48.0
winres_version=0.3.3
fyne_tools_version=1.7.4
node_pty_version=1.1.0
node_pty_sha512=db426ab6eb58e893d74d49cbd228f5b9a77b41ed5b693e3a972a25876b1210d0dde2c4f3299e279801647800110cac2694b8cfc7a5ca465c11531c233b2fa552
