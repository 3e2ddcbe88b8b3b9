apiVersion: v2
name: stand-in-crds
description: Holds CRDs as templates, with nothing that keeps them at an uninstall.
version: 1.0.0
