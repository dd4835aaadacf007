//! The stable codes of diagnostics and faults.

use std::fmt;

use super::Severity;

macro_rules! codes {
    ($($severity:ident { $($variant:ident $name:literal,)* })*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Code {
            $($(#[doc = concat!("`AIPO_", $name, "`")] $variant,)*)*
        }

        impl Code {
            pub const ALL: &[Code] = &[$($(Code::$variant,)*)*];

            /// The full name, such as `AIPO_SEM_UNKNOWN_NAME`.
            pub fn name(self) -> &'static str {
                match self {
                    $($(Code::$variant => concat!("AIPO_", $name),)*)*
                }
            }

            pub fn severity(self) -> Severity {
                match self {
                    $($(Code::$variant)|* => Severity::$severity,)*
                }
            }
        }
    };
}

codes! {
    Error {
        InvalidUtf8 "SRC_INVALID_UTF8",
        UnterminatedString "LEX_UNTERMINATED_STRING",
        UnknownEscape "LEX_UNKNOWN_ESCAPE",
        InvalidUnicodeEscape "LEX_INVALID_UNICODE_ESCAPE",
        InvalidNumber "LEX_INVALID_NUMBER",
        UnexpectedCharacter "LEX_UNEXPECTED_CHARACTER",
        UnexpectedToken "PARSE_UNEXPECTED_TOKEN",
        InvalidTarget "PARSE_INVALID_TARGET",
        NestingTooDeep "PARSE_NESTING_TOO_DEEP",
        InvalidBatch "PARSE_LOTE_INVALIDO",
        UnknownName "SEM_UNKNOWN_NAME",
        Redeclared "SEM_REDECLARED_IN_SCOPE",
        ReadonlyMutation "SEM_READONLY_MUTATION",
        FixedReassign "SEM_FIXED_REASSIGN",
        ArityMismatch "SEM_ARITY_MISMATCH",
        NamedArgUnknown "SEM_NAMED_ARG_UNKNOWN",
        DuplicateNamedArg "SEM_DUPLICATE_NAMED_ARG",
        ReturnValueMismatch "SEM_RETURN_VALUE_MISMATCH",
        PathMissingReturnValue "SEM_PATH_MISSING_RETURN_VALUE",
        NonBoolCondition "SEM_NON_BOOL_CONDITION",
        NonExhaustiveMatch "SEM_NON_EXHAUSTIVE_MATCH",
        ContractViolation "SEM_CONTRACT_VIOLATION_STATIC",
        ParametricContract "SEM_PARAMETRIC_CONTRACT",
        AwaitInSubexpression "SEM_AWAIT_IN_SUBEXPRESSION",
        ForgottenTask "SEM_FORGOTTEN_TASK",
        NestedAwaitDo "SEM_NESTED_AWAIT_DO",
        DuplicateHook "SEM_HOOK_DUPLICADO",
        ImportCycle "SEM_IMPORT_CYCLE",
        UnknownModule "SEM_UNKNOWN_MODULE",
        ExportUnknown "SEM_EXPORT_UNKNOWN",
        TooLarge "SEM_TOO_LARGE",
        PackageResolution "PKG_RESOLUTION",
        Overflow "RT_OVERFLOW",
        NonFiniteFloat "RT_NON_FINITE_FLOAT",
        DivZero "RT_DIV_ZERO",
        IndexOutOfRange "RT_INDEX_OUT_OF_RANGE",
        KeyNotFound "RT_KEY_NOT_FOUND",
        NotCallable "RT_NOT_CALLABLE",
        MutationDuringIteration "RT_MUTATION_DURING_ITERATION",
        TypeMismatch "RT_TYPE_MISMATCH",
        FailureUncaught "RT_FAILURE_UNCAUGHT",
        Cancelled "RT_CANCELLED",
        AwaitCycle "RT_AWAIT_CYCLE",
        AwaitInCallback "RT_AWAIT_IN_CALLBACK",
        CapabilityDenied "RT_CAPABILITY_DENIED",
        TickLimit "RT_TICK_LIMIT",
        OutOfFuel "RT_OUT_OF_FUEL",
        OutOfMemory "RT_OUT_OF_MEMORY",
        Interrupted "RT_INTERRUPTED",
        HostPanic "RT_HOST_PANIC",
        Output "RT_OUTPUT",
    }
    Warning {
        Deprecated "SEM_DEPRECATED",
        Todo "SEM_TODO",
        NamedLikeHook "SEM_NOME_DE_HOOK",
        EmptyHook "SEM_HOOK_VAZIO",
        FailureDisplayed "SEM_FAILURE_DISPLAYED",
        UnobservedFailure "RT_UNOBSERVED_FAILURE",
    }
}

impl Code {
    /// Finds a code by its name, with or without `AIPO_` or `AIPO_RT_` before it.
    pub fn from_name(name: &str) -> Option<Code> {
        Code::ALL.iter().copied().find(|code| {
            ["", "AIPO_", "AIPO_RT_"].iter().any(|prefix| code.name().strip_prefix(prefix) == Some(name))
        })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
