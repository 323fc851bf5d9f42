datasets: [{name: iris, builtin: iris}]
spaces: [{grammar: tiny, enumerate: true}]
evaluation: {shards: 2}
samples: {count: 2, size: 20}
walks: {count: 2, length: 10, neighbours: 3}
optimizers: {names: []}
