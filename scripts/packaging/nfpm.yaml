# scripts/dist.sh runs nfpm on this, in a folder with the staged files.
name: saccade
arch: ${ARCH}
version: ${VERSION}
version_schema: none
section: video
maintainer: The Saccade authors <saccade@example.org>
license: MIT
description: |-
  active-vision controller for pan-tilt cameras
  Finds, reads and follows a target with a foveated eye and a pan-tilt head.
  Includes ONNX Runtime, and a systemd service that is off until it is enabled.
depends:
  - ${DEPENDS}
  - ffmpeg
  - systemd | systemd-standalone-sysusers | systemd-sysusers
suggests:
  - i2c-tools
  - rpicam-apps
contents:
  - src: stage/usr
    dst: /usr
    type: tree
  - src: stage/etc/saccade/*
    dst: /etc/saccade/
    type: config|noreplace
scripts:
  postinstall: packaging/postinst
  preremove: packaging/prerm
  postremove: packaging/postrm
