apiVersion: v2
name: stand-in-controller
description: Has a Deployment that is labelled like the worker controller's, and does nothing.
version: 1.0.0
