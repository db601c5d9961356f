//! Where each library's sources are, and how they are compiled.

pub struct Recipe {
    /// Also that of its feature, and the start of that of its load.
    pub name: &'static str,
    pub set: &'static str,
    pub package: &'static str,
    pub version: &'static str,
    /// The folder of its sources and headers, in the package.
    pub folder: &'static str,
    /// The names of its C files, without `.c`.
    pub files: &'static str,
    pub defines: &'static [&'static str],
}

pub const ALL: &[Recipe] = &[
    Recipe {
        name: "zlib",
        set: "tuned",
        package: "libz-sys",
        version: "=1.1.33",
        folder: "src/zlib",
        files: "adler32 compress crc32 deflate inffast inflate inftrees trees uncompr zutil",
        defines: &[],
    },
    Recipe {
        name: "lz4",
        set: "tuned",
        package: "lz4-sys",
        version: "=1.11.1",
        folder: "liblz4/lib",
        files: "lz4",
        defines: &[],
    },
    Recipe {
        name: "lua",
        set: "tuned",
        package: "lua-src",
        version: "=551.1.1",
        folder: "lua-5.4.9",
        files: "lapi lauxlib lbaselib lcode lctype ldebug ldo ldump lfunc lgc llex lmathlib lmem \
                lobject lopcodes lparser lstate lstring lstrlib ltable ltablib ltm lundump lvm lzio",
        defines: &[],
    },
    Recipe {
        name: "sqlite",
        set: "tuned",
        package: "libsqlite3-sys",
        version: "=0.41.0",
        folder: "sqlite3",
        files: "sqlite3",
        defines: &["SQLITE_OS_OTHER=1", "SQLITE_THREADSAFE=0"],
    },
    Recipe {
        name: "stb_image",
        set: "tuned",
        package: "stb_image",
        version: "=0.3.0",
        folder: "src",
        files: "",
        defines: &[],
    },
    Recipe {
        name: "minimp3",
        set: "aside",
        package: "minimp3-sys",
        version: "=0.6.0",
        folder: "minimp3",
        files: "",
        defines: &[],
    },
    Recipe {
        name: "http_parser",
        set: "aside",
        package: "http-muncher",
        version: "=0.3.2",
        folder: "http-parser",
        files: "http_parser",
        defines: &[],
    },
];
