#include "server/http/access.h"

#include <arpa/inet.h>
#include <sodium.h>
#include <strings.h>

#define CHALLENGE "Bearer realm=\"pogd\""

static void digest_token(const char *secret, uint8_t digest[32]) {
    crypto_generichash(digest, 32, (const uint8_t *)secret, strlen(secret), NULL, 0);
}

static bool is_plain_name(const char *name) {
    return name[strspn(name, LETTERS_AND_DIGITS "._@-")] == '\0';
}

static Status parse_line(Task *task, char *line, unsigned number, Tokens *tokens) {
    const char *words[4] = {0};
    size_t count = 0;
    for (char *rest; count < 4 && (words[count] = strtok_r(count ? NULL : line, " \t\r", &rest));)
        count++;
    if (count == 0 || words[0][0] == '#')
        return STATUS_OK;
    Token token = {.read_only = count > 1 && strcmp(words[count - 1], "read") == 0};
    count -= token.read_only;
    if (count > 2 || (count == 2 && !is_plain_name(words[1])))
        return FAIL(task, INVALID,
                    "Line %u is not \"TOKEN [NAME] [read]\", with a name of ASCII letters, digits "
                    "and . _ @ -.",
                    number);
    Text name = {0};
    TRY(count == 2 ? text_printf(task, &name, "%s", words[1])
                   : text_printf(task, &name, "token-%u", number));
    token.name = name.items;
    digest_token(words[0], token.digest);
    PUSH(task, &tokens->list, token);
    return STATUS_OK;
}

Status tokens_parse(Task *task, Bytes text, Tokens *tokens) {
    *tokens = (Tokens){0};
    Task lasting = task_using(task, &tokens->arena);
    Text copy = {0};
    TRY(text_append(task, &copy, bytes_without_bom(text)));
    unsigned number = 1;
    for (char *rest = copy.items, *line; (line = strsep(&rest, "\n")); number++)
        TRY(parse_line(&lasting, line, number, tokens));
    return tokens->list.count ? STATUS_OK : FAIL(task, INVALID, "It holds no token.");
}

static bool ipv4_is_loopback(struct in_addr address) {
    return ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET;
}

bool address_is_loopback(const struct sockaddr *address) {
    if (address->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)address)->sin6_addr);
    return ipv4_is_loopback(((const struct sockaddr_in *)address)->sin_addr);
}

/* Any other name could be one that a web page has pointed at this machine. */
static bool names_loopback(const char *host) {
    char name[INET_ADDRSTRLEN] = {0};
    size_t length = host[0] == '[' ? strcspn(host, "]") + 1 : strcspn(host, ":");
    if (length >= sizeof name || length > strlen(host) || (host[length] && host[length] != ':'))
        return false;
    memcpy(name, host, length);
    struct in_addr address;
    return strcasecmp(name, "localhost") == 0 || strcmp(name, "[::1]") == 0 ||
           (inet_pton(AF_INET, name, &address) == 1 && ipv4_is_loopback(address));
}

static bool is_own_origin(const char *origin, const char *host) {
    const char *authority = strstr(origin, "://");
    return host && authority && strcasecmp(authority + strlen("://"), host) == 0;
}

Status access_check_site(Task *task, const Access *access, Exchange *exchange) {
    const char *host = exchange->request.host;
    const char *origin = request_header(&exchange->request, "Origin");
    if (!access->tokens.list.count && host && !names_loopback(host))
        return FAIL(task, FORBIDDEN,
                    "The Host header is foreign. Without --token-file, pogd answers only to "
                    "localhost, 127.0.0.1 and [::1].");
    if (access->origins)
        TRY(exchange_add_header(task, exchange, "Vary", "Origin"));
    if (!origin || is_own_origin(origin, host))
        return STATUS_OK;
    if (!words_contain(access->origins, ", ", origin))
        return FAIL(task, FORBIDDEN,
                    "The Origin header is foreign. To let that site call, list it in "
                    "--allow-origins.");
    TRY(exchange_add_header(task, exchange, "Access-Control-Allow-Origin", origin));
    return exchange_add_header(task, exchange, "Access-Control-Expose-Headers",
                               "Location, Preference-Applied, Retry-After, X-Request-Id");
}

Status access_check_token(Task *task, const Access *access, Exchange *exchange,
                          const Token **token) {
    *token = NULL;
    if (!access->tokens.list.count)
        return STATUS_OK;
    const char *header = request_header(&exchange->request, "Authorization");
    if (!header || strncasecmp(header, "Bearer ", strlen("Bearer ")) != 0) {
        TRY(exchange_add_header(task, exchange, "WWW-Authenticate", CHALLENGE));
        return FAIL(task, UNAUTHORIZED, "Send a token, as \"Authorization: Bearer TOKEN\".");
    }
    header += strlen("Bearer");
    uint8_t digest[32];
    digest_token(header + strspn(header, " "), digest);
    for (size_t i = 0; i < access->tokens.list.count; i++)
        if (sodium_memcmp(digest, access->tokens.list.items[i].digest, sizeof digest) == 0)
            *token = &access->tokens.list.items[i];
    if (*token)
        return STATUS_OK;
    TRY(exchange_add_header(task, exchange, "WWW-Authenticate",
                            CHALLENGE ", error=\"invalid_token\""));
    return FAIL(task, UNAUTHORIZED, "The token is not one of this server's.");
}

Status access_allow_preflight(Task *task, Exchange *exchange) {
    TRY(exchange_add_header(task, exchange, "Access-Control-Allow-Methods",
                            "GET, POST, PUT, PATCH, DELETE"));
    /* A page that may call at all may send any header, such as those that tracing libraries add. */
    const char *wanted = request_header(&exchange->request, "Access-Control-Request-Headers");
    if (wanted && *wanted)
        TRY(exchange_add_header(task, exchange, "Access-Control-Allow-Headers", wanted));
    return exchange_add_header(task, exchange, "Access-Control-Max-Age", "600");
}
