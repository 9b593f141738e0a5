#include "core/policy/finding.h"

const char *const finding_names[FINDING_COUNT] = {"absent", "forward", "backward", "present",
                                                  "unknown"};

Finding finding_reversed(Finding finding) {
    if (finding == FINDING_FORWARD)
        return FINDING_BACKWARD;
    return finding == FINDING_BACKWARD ? FINDING_FORWARD : finding;
}

double finding_likelihood(Finding finding, Link held, double reliability) {
    double right = reliability, wrong = 1 - reliability;
    if (finding == FINDING_UNKNOWN)
        return 1;
    if (finding == FINDING_ABSENT)
        return held == LINK_ABSENT ? right : wrong;
    if (finding == FINDING_PRESENT)
        return held == LINK_ABSENT ? wrong : right;
    if (held == LINK_ABSENT)
        return wrong / 2;
    return right * ((Link)finding == held ? right : wrong);
}
