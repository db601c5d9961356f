//! Counts the lines, words and bytes of standard input, and draws how long the words are.
//!
//! `cargo run --release -p cminus-examples --example words < README.md`

use cminus::{Error, Program, cminus};

static WORDS: Program = cminus! {
    #define LONGEST 12
    int lines, words, bytes, by_length[LONGEST + 1];

    int main(void) {
        int c, length = 0, most = 1;
        do {
            c = getchar();
            bytes += c >= 0;
            lines += c == '\n';
            if (c >= 0 && !isspace(c)) {
                length++;
            } else if (length > 0) {
                int seen = ++by_length[length < LONGEST ? length : LONGEST];
                if (seen > most) most = seen;
                words++;
                length = 0;
            }
        } while (c >= 0);

        printf("%d lines, %d words, %d bytes\n", lines, words, bytes);
        for (length = 1; length <= LONGEST; length++) {
            printf("%2d%c %6d ", length, length == LONGEST ? '+' : ' ', by_length[length]);
            for (long i = 0; i < 50L * by_length[length] / most; i++) putchar('#');
            putchar('\n');
        }
    }
};

fn main() -> Result<(), Error> {
    WORDS.run().map(drop)
}
