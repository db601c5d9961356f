// Parses the requests of one connection, which arrive in pieces of any size.

#include <stdlib.h>
#include "http_parser.h"

static const char REQUESTS[] =
    "GET /articles/2024/checked-pointers?page=2&sort=newest#comments HTTP/1.1\r\n"
    "Host: www.example.com\r\n"
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0\r\n"
    "Accept: text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8\r\n"
    "Accept-Language: en-GB,en;q=0.5\r\n"
    "Accept-Encoding: gzip, deflate, br\r\n"
    "Cookie: theme=dark; visit=5f2b8c1e9a7d4e03; basket=17\r\n"
    "Connection: keep-alive\r\n\r\n"
    "POST /api/orders HTTP/1.1\r\n"
    "Host: api.example.com\r\n"
    "Content-Type: application/json\r\n"
    "Content-Length: 24\r\n\r\n"
    "{\"item\":1207,\"count\":12}"
    "PUT /files/notes.txt HTTP/1.1\r\n"
    "Host: www.example.com\r\n"
    "Transfer-Encoding: chunked\r\n\r\n"
    "b\r\nhello world\r\n10\r\n0123456789abcdef\r\n0\r\n\r\n";

static int on_text(http_parser *parser, const char *text, size_t length) {
    unsigned *sum = parser->data;
    *sum = *sum * 31 + length + (length ? text[0] : 0);
    return 0;
}

static int on_end(http_parser *parser) {
    *(unsigned *)parser->data += parser->method + http_should_keep_alive(parser);
    return 0;
}

static const http_parser_settings SETTINGS = {
    .on_url = on_text,
    .on_header_field = on_text,
    .on_header_value = on_text,
    .on_body = on_text,
    .on_message_complete = on_end,
};

int bench(int seed) {
    http_parser *parser = malloc(sizeof *parser);
    unsigned sum = 0;
    int size = sizeof REQUESTS - 1;
    http_parser_init(parser, HTTP_REQUEST);
    parser->data = &sum;
    for (int round = 0; round < 60000; round++) {
        int cut = 1 + (round * 7 + seed) % (size - 1);
        size_t parsed = http_parser_execute(parser, &SETTINGS, REQUESTS, cut);
        parsed += http_parser_execute(parser, &SETTINGS, REQUESTS + cut, size - cut);
        if (parsed != size) abort();
    }
    free(parser);
    return sum;
}
