# Temporal's dynamic configuration. docs/deployment.md says what each key is for.
history.transferProcessorMaxPollRPS: [{ value: 10000 }]
system.enableActivityEagerExecution: [{ value: true }]
matching.enableFairness: [{ value: true }]
matching.numTaskqueueReadPartitions: [{ value: 1 }]
matching.numTaskqueueWritePartitions: [{ value: 1 }]
frontend.enableServerVersionCheck: [{ value: false }]
system.forceSearchAttributesCacheRefreshOnRead: [{ value: false }]
