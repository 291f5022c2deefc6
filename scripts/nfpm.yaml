# The .deb. scripts/package.sh sets the variables, and runs nfpm in the tree that stage_linux has laid out.
name: turnview
arch: ${ARCH}
version: ${VERSION}
section: devel
license: MIT
maintainer: The Turnview project
description: |
  desktop window for working with coding agents
  A conversation with Pi, Codex, Claude Code, OpenCode or Gemini CLI appears in
  a view that holds still while answers stream, copies exactly, is searchable
  and survives a crash.
depends:
  - libc6 (>= ${GLIBC})
  - libgl1
  - libwayland-client0
  # GLFW loads the rest at run time, so no tool finds them in the binary.
  - libegl1
  - libx11-6
  - libx11-xcb1
  - libxcursor1
  - libxext6
  - libxi6
  - libxinerama1
  - libxrandr2
  - libxrender1
  - libxxf86vm1
  - libwayland-cursor0
  - libwayland-egl1
  - libxkbcommon0
recommends:
  - fonts-dejavu-core
  - libdecor-0-plugin-1-cairo | libdecor-0-plugin-1
  - git
  - xclip
  - wl-clipboard
  - xdg-utils
  - zenity | kdialog | x11-utils
suggests:
  - fonts-noto-cjk
  - fonts-noto-color-emoji
deb:
  compression: xz
contents:
  - {src: bin, dst: /usr/bin, type: tree}
  - {src: share, dst: /usr/share, type: tree}
