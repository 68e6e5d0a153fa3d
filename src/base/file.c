/* Reading and replacing whole files. */
#include "traverse_tidy/os.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static char *read_open_file(size_t *size, tt_arena *arena, int file)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return NULL;
    if (!S_ISREG(status.st_mode)) {
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return NULL;
    }
    if (status.st_size >= INT32_MAX) { /* Offsets have 32 bits. */
        errno = EFBIG;
        return NULL;
    }
    char *text = tt_alloc(arena, (size_t)status.st_size + 1);
    *size = 0;
    while (*size < (size_t)status.st_size) {
        ssize_t got = read(file, text + *size, (size_t)status.st_size - *size);
        if (got < 0)
            return NULL;
        if (got == 0)
            break;
        *size += (size_t)got;
    }
    return text;
}

char *tt_file_read(size_t *size, tt_arena *arena, const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return NULL;
    char *text = read_open_file(size, arena, file);
    int cause = errno;
    close(file);
    errno = cause;
    return text;
}

static bool write_and_rename(const char *temporary, const char *target, const void *bytes, size_t size)
{
    FILE *file = fopen(temporary, "wbxe");
    if (!file)
        return false;
    struct stat status;
    bool done = fwrite(bytes, 1, size, file) == size;
    if (done && stat(target, &status) == 0) {
        /* Only a privileged user may keep another's ownership; for others the copy is theirs. */
        done = (fchown(fileno(file), status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
               fchmod(fileno(file), status.st_mode & ALLPERMS) == 0;
    }
    done = fclose(file) == 0 && done && rename(temporary, target) == 0;
    if (!done) {
        int cause = errno;
        unlink(temporary);
        errno = cause;
    }
    return done;
}

bool tt_file_replace(const char *path, const void *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    const char *target = tt_path_real(arena, path);
    const char *temporary = tt_format(arena, "%s/.traverse-tidy-%d", tt_path_parent(arena, target), (int)getpid());
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    unlink(temporary);
    bool done = write_and_rename(temporary, target, size ? bytes : "", size);
    int cause = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    tt_arena_free(arena);
    errno = cause;
    return done;
}

bool tt_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool tt_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool tt_make_folders(const char *path)
{
    tt_arena *arena = tt_arena_new();
    char *prefix = tt_format(arena, "%s/", path);
    for (char *slash = strchr(prefix + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(prefix, ACCESSPERMS);
        *slash = '/';
    }
    tt_arena_free(arena);
    return tt_is_folder(path);
}
