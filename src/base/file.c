/* Reading and replacing whole files. */
#include "traverse_tidy/journal.h"
#include "traverse_tidy/os.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_PREFIX ".traverse-tidy-tmp-"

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
    char *text = file < 0 ? NULL : read_open_file(size, arena, file);
    int cause = errno;
    if (file >= 0)
        close(file);
    tt_journal_note(TT_ASK_CONTENT, path, text, text ? *size : 0);
    errno = cause;
    return text;
}

/* Creates a file under a name of its own. The lock on it tells tt_remove_abandoned that its writer is alive.
 * mkstemp would ignore the umask. */
static FILE *open_temporary(const char **path, tt_arena *arena, const char *folder)
{
    for (;;) {
        uint64_t random = 0;
        if (getentropy(&random, sizeof random) != 0)
            return NULL;
        *path = tt_format(arena, "%s/" TEMPORARY_PREFIX "%016" PRIx64, folder, random);
        FILE *file = fopen(*path, "wbxe");
        if (!file)
            return NULL;
        flock(fileno(file), LOCK_EX);
        if (tt_is_file(*path))
            return file;
        fclose(file); /* It was removed in the moment before the lock. */
    }
}

static bool write_and_rename(tt_arena *arena, const char *target, const void *bytes, size_t size)
{
    const char *temporary = NULL;
    FILE *file = open_temporary(&temporary, arena, tt_path_parent(arena, target));
    if (!file)
        return false;
    int lock = fcntl(fileno(file), F_DUPFD_CLOEXEC, 0); /* It outlasts the close, which may be the first to fail. */
    struct stat status;
    bool done = fwrite(bytes, 1, size, file) == size;
    if (done && stat(target, &status) == 0) {
        /* Only a privileged user may keep another's ownership; for others the copy is theirs. */
        done = (fchown(fileno(file), status.st_uid, status.st_gid) == 0 || errno == EPERM) &&
               fchmod(fileno(file), status.st_mode & ALLPERMS) == 0;
    }
    done = fclose(file) == 0 && done && rename(temporary, target) == 0;
    int cause = errno;
    if (!done)
        unlink(temporary);
    if (lock >= 0)
        close(lock);
    errno = cause;
    return done;
}

bool tt_file_replace(const char *path, const void *bytes, size_t size)
{
    tt_arena *arena = tt_arena_new();
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    bool done = write_and_rename(arena, tt_path_real(arena, path), size ? bytes : "", size);
    int cause = errno;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    tt_arena_free(arena);
    errno = cause;
    return done;
}

void tt_remove_abandoned(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    tt_arena *arena = tt_arena_new();
    for (const struct dirent *entry; (entry = readdir(listing));) {
        if (!tt_starts_with(entry->d_name, TEMPORARY_PREFIX))
            continue;
        const char *path = tt_path_join(arena, folder, entry->d_name);
        int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW);
        if (file < 0)
            continue;
        if (flock(file, LOCK_SH | LOCK_NB) == 0)
            unlink(path);
        close(file);
    }
    tt_arena_free(arena);
    closedir(listing);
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
