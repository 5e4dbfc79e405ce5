# A model of two types, with made-up weights. It is the fuzzer's seed too.
model:
  '@version': 2
  type: standard
  type_map: &names
  - O
  - H
  atom_exclude_types: &none []
  pair_exclude_types: *none
  '@variables':
    out_bias: {dtype: float64, value: [[[-90.0], [-180.0]]]}
  descriptor:
    '@version': 2
    type: se_e2_a
    type_map: *names
    rcut: 3.0
    rcut_smth: 5.0e-01
    sel: [1, 1]
    axis_neuron: 1
    exclude_types: [[1, 1]]
    spin: null
    '@variables':
      davg:
        dtype: float64
        value:
        - - [0.0, 0.0, 0.0, 0.0]
          - [0.0, 0.0, 0.0, 0.0]
        - - [0.0, 0.0, 0.0, 0.0]
          - [0.0, 0.0, 0.0, 0.0]
      dstd:
        dtype: float64
        value: [&row [&slot [0.5, 0.25, 0.25, 0.25], *slot], *row]
    embeddings:
      ndim: 1
      networks:
      - &embedding
        layers:
        - activation_function: tanh
          resnet: true
          '@variables':
            w: {dtype: float32, value: [[0.1, -0.75]]}
            b: {dtype: float32, value: [0.25, 0.5]}
            idt: {dtype: float32, value: [0.5, 1.5]}
      - *embedding
  fitting:
    '@version': 4
    type: ener
    mixed_types: true
    dim_case_embd: 1
    atom_ener: [null, 1.0]
    exclude_types: *none
    '@variables':
      bias_atom_e: {dtype: float64, value: [[-1.0], [-2.0]]}
      case_embd: {dtype: float32, value: [2.0]}
    nets:
      networks:
      - layers:
        - activation_function: none
          resnet: false
          '@variables':
            w: {dtype: float32, value: [[0.5], [-0.25], [4.0]]}
            b: {dtype: float32, value: [0.125]}
            idt: null
