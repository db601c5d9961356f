//! `trace --html`. The tests that drive the page are in page.js.

use crate::sandbox::{Sandbox, finish, inline};
use serde_json::Value;

/// Text that would break out of a script or an element, in a comment and in the output.
const HOSTILE: &str = "// </script><script>document.title = 'broken'</script><!-- /* run */\n\
                       puts(\"</script><img src=x>é\");";

fn page(sandbox: &Sandbox, args: &str) -> String {
    sandbox.run(&format!("trace {args} --html page.html"));
    std::fs::read_to_string(sandbox.path("page.html")).unwrap()
}

/// The run that a page holds.
pub fn recorded(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// Opens `page` in Chromium, and calls `test` of page.js.
fn browse(page: &str, test: &str, flags: &str) {
    let script = format!("<script>{}\nreport({test});</script></body>", include_str!("page.js"));
    let sandbox = Sandbox::new().with("test.html", &page.replace("</body>", &script));
    let mut chromium = sandbox.command(std::env::var("CHROMIUM").unwrap_or("chromium".into()));
    let quiet = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync \
                 --disable-background-networking --disable-component-update";
    chromium.args(quiet.split_whitespace()).args(flags.split_whitespace());
    // Chromium has no sandbox for root, and will not start as root unless it is told so.
    if finish(sandbox.command("id").arg("-u"), b"").stdout == "0\n" {
        chromium.arg("--no-sandbox");
    }
    chromium.arg(format!("--user-data-dir={}", sandbox.path("profile").display()));
    chromium.args(["--virtual-time-budget=60000", "--dump-dom"]).arg(sandbox.path("test.html"));
    let ended = finish(&mut chromium, b"");
    let verdict = ended.stdout.split("data-verdict=\"").nth(1).and_then(|it| it.split('"').next());
    assert_eq!(verdict, Some("passed"), "{}", ended.stderr);
}

#[test]
fn the_counts_are_those_of_compare() {
    for source in [include_str!("../programs/gcd.c"), "int i; while (i < 3) i++;"] {
        let run = recorded(&page(&Sandbox::new().with("x.c", source), "x.c"));
        let executed = |machine: &Value| {
            let steps = machine["actions"].as_array().unwrap().iter();
            steps.flat_map(|it| it.as_array().unwrap()).filter(|it| it["kind"] == "run").count()
        };
        let mut counts = vec![Value::from(run["steps"].as_array().unwrap().len())];
        counts.extend(run["machines"].as_array().unwrap().iter().map(|it| executed(it).into()));
        counts.push(run["optimised"].clone());
        let compared: Value = inline("compare --json", source, "").output().parse().unwrap();
        let machines = compared["machines"].as_array().unwrap();
        assert_eq!(counts, Vec::from_iter(machines.iter().map(|it| it["executed"].clone())));
    }
}

#[test]
fn the_page_needs_no_other_file_and_has_only_its_own_scripts() {
    let page = page(&Sandbox::new().with("x.c", HOSTILE), "x.c");
    assert_eq!((page.matches("<script").count(), page.matches("<!--").count()), (2, 0));
    assert!(!page.contains("http") && !page.contains("<img") && !page.contains("url("));
    assert_eq!(recorded(&page)["files"][0]["lines"][0], HOSTILE.lines().next().unwrap());
}

#[test]
#[ignore = "needs chromium"]
fn it_steps_plays_and_links() {
    browse(&page(&Sandbox::new(), "gcd.c"), "controls", "--window-size=1280,800");
}

#[test]
#[ignore = "needs chromium"]
fn source_and_output_stay_text() {
    browse(&page(&Sandbox::new().with("<b>.c", HOSTILE), "<b>.c"), "hostile", "");
}

#[test]
#[ignore = "needs chromium"]
fn a_cut_run_says_so_on_a_narrow_dark_screen() {
    let flags = "--window-size=500,800 --blink-settings=preferredColorScheme=0";
    browse(&page(&Sandbox::new(), "gcd.c --steps 20"), "cutNarrowAndDark", flags);
}
