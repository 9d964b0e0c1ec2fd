# CUB's device-wide algorithms. Their iterators are deduced and so not const; names tell inputs from
# outputs. Without temporary storage, a call only says how much it needs.
version: 1
renames:
  "hipcub::": "cub::"
functions:
  - name: cub::Device*::*
    effects:
      enqueue:
        when: d_temp_storage
        stream: stream
        inputs: [d_in, d_input*, "*_in", "*_in1", "*_in2", d_flags, d_*_offsets, d_samples, d_levels, first]
        outputs: [d_temp_storage, "*_out", d_output*, d_histogram, d_data, d_keys, d_items]
  - name: cub::Device*::*
    effects: {enqueue: {stream: stream, inputs: [first, input], outputs: output}}
