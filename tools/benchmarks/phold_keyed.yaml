extends: phold.yaml
scheduling: {clock: event, work: event, order: keyed}
