use cminus::cminus;

macro_rules! listed {
    ([$($item:tt)*] $($body:tt)*) => {
        cminus! {
            #define ITEMS $($item)*
            $($body)*
        }
    };
}

fn main() {
    cminus!(|int n| -> int { #define STEP 5 return n + STEP; });
    listed!([1 + 2] return ITEMS;);
    cminus! {
        int x = 1; // C:\
        x = 2;
    };
    cminus! {
        // The first token is hidden. \
        return 1;
    };
    cminus! {
        int x = 1;
        /* outer /* inner */ x = 2; // */
    };
}
