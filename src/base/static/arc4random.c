/* Debian's static LLVM and libstdc++ call arc4random, which is all that they need of a glibc newer than 2.34. With
 * this one, the command also runs on Ubuntu 22.04 and RHEL 9. */
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

uint32_t arc4random(void)
{
    uint32_t value = 0;
    if (getentropy(&value, sizeof value) != 0)
        abort();
    return value;
}
