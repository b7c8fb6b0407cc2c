#!/bin/sh
# Starts the learner in a folder that is named after its settings. The same settings resume their
# run, and others start a new one beside it. A --run_dir in settings.flags overrides this.
set -eu

may_change='updates|stop_at_accuracy|checkpoint_every|threads|log_level'
name=$(tr -d ' \t\r' </settings/settings.flags | grep -Ev "^(#|$|--($may_change)=)" | sha256sum | cut -c-8)
exec learner --run_dir="/runs/$name" --flagfile=/settings/settings.flags "$@"
