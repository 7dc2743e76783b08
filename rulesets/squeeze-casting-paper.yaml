tundish: 1
name: squeeze-casting-paper
description: >
  The rules of squeeze-casting with the published detection: LOF, isolation forest and box plot,
  two votes of three, by series.
extends: squeeze-casting

detect:
  by: series
  detectors: [lof, iforest, boxplot]
  combiner: {vote: {at_least: 2}}
