apiVersion: v2
name: baton
description: A Kubernetes operator for Valkey Cluster that loses no write in a change
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
