// RUN: %clang -w -std=gnu17 %s -o %t && %t
#include "Inputs/expect.h"
#include <stdatomic.h>

struct point {
  int x, y;
};
struct shape {
  struct point corners[2];
  union {
    int tag;
    char letter;
  };
  unsigned low : 3, high : 4, wide : 20;
  const char *name;
};
enum color { red, green = 5, blue };

static int twice(int x) { return 2 * x; }
static int table[5] = {[1] = 7, 8};
static struct {
  int (*apply)(int);
} operations = {twice};
static struct point *origin = &(struct point){3, 4};
int tentative;

static struct point swapped(struct point p) {
  p.x ^= p.y, p.y ^= p.x, p.x ^= p.y;
  return p;
}

static void aggregates(void) {
  struct shape s = {.corners[1] = {1, 2}, .tag = 4, .high = 9, .name = "ab"};
  EXPECT(s.corners[0].x == 0 && s.corners[1].y == 2 && s.tag == 4 && s.name[1] == 'b');
  s.low = 5, s.wide = 17, s.high++;
  EXPECT(s.low == 5 && s.high == 10 && s.wide == 17);
  struct point p = s.corners[1], q;
  q = p = swapped(p);
  EXPECT(q.x == 2 && swapped(q).x == 1 && s.corners[1].x == 1 && (q.x ? p : s.corners[0]).y == 1);
  struct shape updated = {.corners[0] = q, .corners[0].y = 6};
  EXPECT(updated.corners[0].y == 6);
  char text[8] = "hi";
  EXPECT(text[1] == 'i' && text[7] == 0 && ((int[]){4, 5})[1] == 5);
  EXPECT(table[2] == 8 && table[4] == 0 && origin->y == 4 && tentative == 0);
}

static void operators(int n) {
  int a[4] = {1, 2, 3, 4}, *p = a, i = 0;
  EXPECT(*p++ == 1 && *++p == 3 && p - a == 2 && 1 [a] == 2 && *(1 + a) == 2 && p[-1] == 2);
  a[i++] += 10;
  EXPECT(a[0] == 11 && i == 1 && (0 ?: n) == n && (n ?: 0) == n && -n < 0 && ~n == -n - 1);
  EXPECT((unsigned char)300 == 44 && -1u > 5 && (size_t)-1 > 5 && blue == 6 && !!n == 1);
  EXPECT((note(1) && note(0) && note(2)) == 0 && (note(3) || note(4)));
  EXPECT_EVENTS(103);
  EXPECT(({ int local = n; local + 1; }) == n + 1 && _Generic(n, int: 1, default: 0));
  EXPECT((*operations.apply)(n) == 2 * n && __builtin_expect(n, 0) == n);
  int rows[n];
  rows[n - 1] = 3;
  EXPECT(rows[n - 1] == 3);
}

static void atomics(void) {
  atomic_int count = 1;
  int plain = 5, expected = 6;
  EXPECT(atomic_fetch_add(&count, 2) == 1 && --count == 2 && atomic_load(&count) == 2);
  EXPECT(__sync_add_and_fetch(&plain, 1) == 6 && __atomic_fetch_sub(&plain, 1, 0) == 6);
  EXPECT(!__atomic_compare_exchange_n(&plain, &expected, 0, 0, 0, 0) && expected == 5);
}

static int classify(int n) {
  switch (n) {
  case 1:
    note(1);
  case 2 ... 4:
    note(2);
    break;
  default:
    note(3);
  case 9:
    return 1;
  }
  return 0;
}

static void noteOnExit(int *id) { note(*id); }
static int next(void) {
  static int counter = 4;
  return counter++;
}

static void control(void) {
  EXPECT(classify(1) + classify(3) + classify(7) + classify(9) == 2);
  EXPECT_EVENTS(1223);
  for (int i = 1;; ++i) {
    __attribute__((cleanup(noteOnExit))) int guard = i;
    if (i == 1)
      continue;
    if (i == 3)
      goto done;
    note(9);
  }
done:
  EXPECT_EVENTS(1923);
  int n = 0;
  do
    n += next();
  while (n < 9);
  EXPECT(n == 9);
}

int main(void) {
  aggregates();
  operators(3);
  atomics();
  control();
}
