# shellcheck shell=bash disable=SC2034
# The tools that tests use. fixtures/testkit names the same Pi versions.
pi_versions=(1.10.0 0.86.1)
node_version=24
typescript_version=7.1.2
golangci_version=2.15.0
codex_version=0.177.3
