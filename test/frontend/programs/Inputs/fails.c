#include "expect.h"
int main(void) { EXPECT(note(1) == 2); }
