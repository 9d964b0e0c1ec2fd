"""Writes sources whose names and text would break out of an HTML page that did not escape them."""

from pathlib import Path

ATTACK = "\"'><img src=x onerror=document.title=1>"
MARKUP = b"</code></table></script><script>document.title=1</script><!-- &lt; {0} \xff\x1b"
RIGHT_TO_LEFT = "\u202e".encode()

Path(f"{ATTACK}.cu").write_bytes(
    b"""char *get(const char *);
cudaStream_t pick(const char *);
template <class T> struct Box {
  char *p;
  void operator<(cudaStream_t *s) { // %s %s\r
    cudaMemsetAsync(p, 0, 4, s[sizeof("<b>") - 4]);
    %s cudaMemsetAsync(p + 0 * sizeof("</div>"), 1, 4, s[sizeof("<svg>") - 5]); // %s
  }
};
template struct Box<int>;
"""
    % (MARKUP, RIGHT_TO_LEFT, b" " * 100_000, b"x" * 100_000)
)
Path("broken.cu").write_text('#include "<script>document.title=1</script>.h"\n')
