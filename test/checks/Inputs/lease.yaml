version: 1
functions:
  - name: Lease::Lease
    effects: {create: {out: this->stream, as: stream, non-blocking: true}}
  - name: [Lease::~Lease, Lease::publish]
    effects: {keep: {value: this->stream}}
