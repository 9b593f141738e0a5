/* Usage: replay_TARGET FOLDER. Runs each file of a corpus, and seeded changes to it. */
#include <glob.h>

#include "core/base/random.h"
#include "tests/fuzz/fuzz.h"

enum {
    LONGEST = 1 << 14,
    CHANGES = 60
};

static size_t change(char *data, size_t size, Random *random) {
    size_t at = random_below(random, size), from = random_below(random, size);
    switch (random_below(random, 4)) {
    case 0:
        return at + 1;
    case 1:
        data[at] = (char)random_next(random);
        return size;
    case 2:
        data[at] = data[from];
        return size;
    default:
        memmove(data + at, data + from, size - (at > from ? at : from));
        return size;
    }
}

static bool replay(const char *path) {
    static char original[LONGEST], changed[LONGEST];
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    size_t size = fread(original, 1, sizeof original, file);
    fclose(file);
    printf("%s\n", path);
    fflush(stdout);
    fuzz_run(original, size);
    for (uint64_t seed = 0; size && seed < CHANGES; seed++) {
        Random random = random_new(seed, size);
        memcpy(changed, original, size);
        fuzz_run(changed, change(changed, change(changed, size, &random), &random));
    }
    return true;
}

int main(int argc, char **argv) {
    char pattern[4096];
    glob_t found;
    snprintf(pattern, sizeof pattern, "%s/*", argc == 2 ? argv[1] : "");
    if (argc != 2 || glob(pattern, 0, NULL, &found) != 0)
        return EXIT_FAILURE;
    bool fine = true;
    for (size_t i = 0; fine && i < found.gl_pathc; i++)
        fine = replay(found.gl_pathv[i]);
    globfree(&found);
    return fine ? EXIT_SUCCESS : EXIT_FAILURE;
}
