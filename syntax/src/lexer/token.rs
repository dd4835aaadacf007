//! The kinds of token, and the spellings of those that have just one.

use logos::Logos;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    /// For an opening bracket or f-string, the index of the token that closes it. Otherwise, and if
    /// there is none, 0.
    pub closer: u32,
}

impl Token {
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

macro_rules! kinds {
    (keywords { $($keyword:ident $word:literal)* } punctuation { $($mark:ident $spelling:literal)* }) => {
        /// The automaton finds only the start of a number, string, comment or non-ASCII name. The
        /// lexer scans the rest.
        #[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Kind {
            $(#[token($word)] $keyword,)*
            $(#[token($spelling)] $mark,)*
            #[token("_", priority = 3)]
            Discard,
            #[regex("[A-Za-z_][A-Za-z0-9_]*")]
            Ident,
            #[regex("[0-9]")]
            Int,
            Float,
            #[regex(r#"(r|f|fr|rf)?""#)]
            String,
            /// The prefix and opening quotes of an f-string.
            InterpolationStart,
            /// Literal text of an f-string.
            Text,
            PlaceholderStart,
            /// From the `:` of a placeholder up to its `}`.
            FormatSpec,
            PlaceholderEnd,
            InterpolationEnd,
            /// A `}` in the text of an f-string.
            LoneBrace,
            #[token("#")]
            Comment,
            #[token("#!")]
            Directive,
            /// One for a whole run of line breaks.
            #[token("\n")]
            Newline,
            /// Text that the lexer has reported.
            Error,
            End,
        }

        /// The reserved words.
        pub const KEYWORDS: &[&str] = &[$($word),*];

        impl Kind {
            pub fn is_keyword(self) -> bool {
                matches!(self, $(Kind::$keyword)|*)
            }

            pub fn spelling(self) -> &'static str {
                match self {
                    $(Kind::$keyword => $word,)*
                    $(Kind::$mark => $spelling,)*
                    _ => "",
                }
            }
        }
    };
}

kinds! {
    keywords {
        And "and" As "as" Async "async" Attempt "attempt" Await "await" Break "break"
        Continue "continue" Do "do" Each "each" Elif "elif" Else "else" Enum "enum" Export "export"
        Fail "fail" Failed "failed" False "false" Fixed "fixed" Fn "fn" If "if" Import "import"
        In "in" Init "init" Interface "interface" Invariant "invariant" Is "is" Let "let"
        Loop "loop" Match "match" None "none" Not "not" Or "or" OrElse "or_else" Repeat "repeat"
        Return "return" SelfValue "self" Struct "struct" Then "then" True "true" Var "var"
        When "when" While "while" With "with"
    }
    punctuation {
        Plus "+" Minus "-" Star "*" Slash "/" SlashSlash "//" Percent "%"
        PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/=" SlashSlashAssign "//="
        PercentAssign "%=" Assign "="
        Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">="
        FatArrow "=>" Arrow "->" Pipe "|>" Dot "." DotDot ".." Question "?" QuestionDot "?."
        Colon ":" ColonColon "::" Comma "," Bang "!"
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
    }
}

impl Kind {
    /// Whether it can name a member after a dot.
    pub fn is_word(self) -> bool {
        self == Kind::Ident || self.is_keyword()
    }

    /// Whether a line that starts with it continues the line before.
    pub fn continues_line(self) -> bool {
        matches!(self, Kind::Pipe | Kind::Dot | Kind::QuestionDot | Kind::And | Kind::Or | Kind::OrElse)
    }
}

/// Whether a character can stand in a name, after the first.
pub fn is_name_character(c: char) -> bool {
    c == '_' || c.is_alphanumeric()
}

pub(crate) fn is_capitalized(name: &str) -> bool {
    name.starts_with(char::is_uppercase)
}
