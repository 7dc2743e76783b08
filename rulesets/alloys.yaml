tundish: 1
name: alloys
description: >
  Compositions and tensile properties of any alloy, with whichever of them the table has.

read:
  blank: [N/A, n/a, NA, na, n.a., N.A., NaN, nan, "?", 无]

groups:
  composition:
    unit: wt%
    headers: ["w({})", "ω({})", "{} content", "%{}", "wt% {}", "wt.% {}"]
    main: [Al, Mg, Fe, Cu, Ti, Ni, Zn, Co, Sn, Pb, Zr]
    convert: {at%: weight_percent}
    columns: {
      Al: [aluminium, aluminum, 铝], Mg: [magnesium, 镁], Si: [silicon, 硅], Cu: [copper, 铜],
      Zn: [zinc, 锌], Fe: [iron, 铁], Mn: [manganese, 锰], Ti: [titanium, 钛], Ni: [nickel, 镍],
      Cr: [chromium, 铬], Zr: [zirconium, 锆], Sn: [tin, 锡], Pb: [铅], Sr: [strontium, 锶],
      Li: [lithium, 锂], Be: [beryllium, 铍], Ca: [calcium, 钙], Sc: [scandium, 钪],
      C: [carbon, 碳], P: [phosphorus, 磷], S: [sulfur, sulphur, 硫], N: [nitrogen, 氮],
      B: [boron, 硼], V: [vanadium, 钒], Mo: [molybdenum, 钼], W: [tungsten, 钨],
      Co: [cobalt, 钴], Nb: [niobium, 铌], Ag: [silver, 银], Bi: [bismuth, 铋], Cd: [cadmium, 镉],
      Sb: [antimony, 锑], Y: [yttrium, 钇], La: [lanthanum, 镧], Ce: [cerium, 铈], Re: [稀土],
      H: [], O: [], Na: [], Ga: [], Ge: [], As: [], Se: [], Ru: [], Rh: [], Pd: [], In: [], Te: [],
      Ba: [], Pr: [], Nd: [], Sm: [], Eu: [], Gd: [], Tb: [], Dy: [], Ho: [], Er: [], Yb: [],
      Hf: [], Ta: [], Ir: [], Pt: [], Au: [], Os: [], Tm: [], Lu: [], Th: [], Tl: [], Hg: [], U: [],
      Others: [other elements, impurities, 其他元素, 杂质],
    }

columns:
  # Published tables often put words here, such as "Sr 0.02".
  Others: {severity: warning}
  # The carbon equivalent of a cast iron, which is not cerium.
  CE: {type: number, optional: true, severity: warning}
  tensile_strength:
    unit: MPa
    optional: true
    aliases: [UTS, TS, Rm, σb, tensile, ultimate tensile strength, ultimate strength, σUTS, σu,
              ultimate tensile stress, ultimate stress, 抗拉强度]
    above: 0
    max: 7000
  yield_strength:
    unit: MPa
    optional: true
    aliases: [YS, YTS, TYS, Rp0.2, "Rp0,2", σ0.2, σs, yield, yield stress, yield tensile strength,
              tensile yield strength, proof stress, 0.2% proof stress, 0.2% yield strength, Re, ReH,
              σy, σYS, proof strength, 0.2% proof strength, 0.2% offset yield strength, 0.2% YS,
              屈服强度]
    above: 0
    max: 7000
  elongation:
    unit: "%"
    optional: true
    aliases: [El, A, A5, A50, δ, elong, elongation at break, total elongation, "%El", "% elongation",
              elongation at fracture, elongation to failure, fracture elongation,
              伸长率, 延伸率, 断后伸长率]
    min: 0
    warn_above: 100               # only superplastic alloys go further

tables:
  # Well above the strongest alloy of each base, so that only a slip goes past.
  strongest:
    by: base
    rows:
      - {base: Al, tensile_strength max: 1500, yield_strength max: 1500}
      - {base: Mg, tensile_strength max: 1000, yield_strength max: 1000}
      - {base: Zn, tensile_strength max: 1000, yield_strength max: 1000}
      - {base: Cu, tensile_strength max: 2500, yield_strength max: 2500}
      - {base: Ti, tensile_strength max: 2500, yield_strength max: 2500}

derived:
  base: base_metal(composition)
  series: alloy_series(composition, base)

rules:
  - name: element-range
    column: composition
    min: 0
    max: 100
  - name: composition-sum
    composition: composition
    lowest: 90
    highest: 101
    others_below: 100
    excuse_gaps: true
  - name: composition-sum-is-close
    composition: composition
    lowest: 99.5
    highest: 100.5
    others_below: 50
    unless_failed: composition-sum
    severity: warning
  - name: yield-not-above-tensile
    check: yield_strength <= tensile_strength
  - name: strength-fits-base-metal
    limits: strongest

examples:
  - row: {Al: 92.6, Si: 7, Mg: 0.4, tensile_strength: 280, yield_strength: 210, elongation: 8}
  - row: {Fe: Bal., C: "<0.08", Cr: 18-20, Ni: 9, S: n.d.}
  - row: {Al: 0.93, Si: 0.07}
  - {row: {Al: 99.9, Si: -0.1}, fails: element-range}
  - {row: {Al: 94.46, Zn: 5.6, Mg: 2.4}, fails: composition-sum}
  - {row: {Al: Bal., Mg: Bal., Si: 7}, fails: composition-sum}
  - {row: {Al: 91, Si: 7}, fails: composition-sum-is-close}
  - {row: {tensile_strength: 300, yield_strength: 320}, fails: yield-not-above-tensile}
  - {row: {Al: 93, Si: 7, tensile_strength: 2800}, fails: strength-fits-base-metal}
  - {row: {tensile_strength: 0}, fails: tensile_strength.range}
  - {row: {yield_strength: 21000}, fails: yield_strength.range}
  - {row: {elongation: -1}, fails: elongation.range}
  - {row: {elongation: 120}, fails: elongation.usual}
