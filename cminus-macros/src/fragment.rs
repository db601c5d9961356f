//! The invisible groups that `macro_rules!` puts round a fragment such as `$e:expr`.

use crate::form::is;
use proc_macro::{Delimiter, Group, TokenTree};

/// Whether `group` is an expression that an operator beside it could pull apart. A group does not
/// tell its kind, so this goes by its shape.
pub fn needs_parentheses(group: &Group) -> bool {
    let trees = Vec::from_iter(group.stream());
    let is_statement = |tree: &TokenTree| match tree {
        TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
        _ => [";", "return", "break", "continue"].iter().any(|word| is(Some(tree), word)),
    };
    // A name, a call or an index, which may be a macro of C's that stands for a statement.
    let is_postfix = matches!(trees.first(), Some(TokenTree::Ident(_)))
        && trees[1..].iter().all(|tree| matches!(tree, TokenTree::Group(_)));
    trees.len() > 1 && !is_postfix && !trees.iter().any(is_statement)
}

/// Opens the invisible groups that need no parentheses.
pub fn visible(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<TokenTree> {
    let open = |token| match token {
        TokenTree::Group(group)
            if group.delimiter() == Delimiter::None && !needs_parentheses(&group) =>
        {
            visible(group.stream())
        }
        token => vec![token],
    };
    tokens.into_iter().flat_map(open).collect()
}
