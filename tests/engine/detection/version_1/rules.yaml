# model.tundish was made from this ruleset and 80 rows of the simulated `castings` table.
# Later releases must go on opening it, so it is never made again.
tundish: 1
name: version-1
columns:
  temp: {type: number, unit: degC, min: 0}
detect:
  by: die
  detectors: [lof, {iforest: {trees: 10}}, boxplot, {pyod: {model: KNN}}]
  combiner: {vote: {at_least: 2}}
