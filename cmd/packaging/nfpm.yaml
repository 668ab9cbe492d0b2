# The .deb. cmd/internal/dist sets the variables, and lays out the files under STAGE.
name: askhook
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: devel
maintainer: The askhook authors
license: MIT
description: |
  questions and signed webhooks for AI agents
  askhook tells a person that an AI agent is blocked, and carries the answer
  back. This package has the service, its command line and the tray.
recommends: [xdg-utils]
suggests: [zenity]
umask: 0o022
contents:
  - {src: '${STAGE}/usr', dst: /usr, type: tree, expand: true}
