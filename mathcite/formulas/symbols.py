"""What the symbols and names of mathematics are. A new one is a new entry here."""

GREEK = {
    "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ϵ", "varepsilon": "ε", "zeta": "ζ", "eta": "η",
    "theta": "θ", "iota": "ι", "kappa": "κ", "lambda": "λ", "mu": "μ", "nu": "ν", "xi": "ξ", "pi": "π", "rho": "ρ",
    "sigma": "σ", "tau": "τ", "phi": "ϕ", "varphi": "φ", "chi": "χ", "psi": "ψ", "omega": "ω", "Gamma": "Γ",
    "Delta": "Δ", "Theta": "Θ", "Lambda": "Λ", "Xi": "Ξ", "Pi": "Π", "Sigma": "Σ", "Phi": "Φ", "Psi": "Ψ", "Omega": "Ω",
}  # fmt: skip

TRIGONOMETRIC = frozenset("sin cos tan cot sec csc sinh cosh tanh coth sech csch".split())
FUNCTIONS = (
    TRIGONOMETRIC
    | {"arc" + name for name in TRIGONOMETRIC}
    | set("exp ln log lg det dim ker deg arg gcd lcm max min sup inf sgn erf erfc tr rank span diag".split())
    | set("Re Im Pr Var Cov Hom Aut Gal End ord".split())
)
SPELLINGS = {
    **{prefix + name: "arc" + name for name in TRIGONOMETRIC for prefix in ("a", "ar") if prefix == "a" or "h" in name},
    "cosec": "csc", "tg": "tan", "ctg": "cot", "arctg": "arctan", "sign": "sgn", "trace": "tr", "Tr": "tr",
    "var": "Var", "cov": "Cov", "hcf": "gcd", "gcf": "gcd", "GCD": "gcd", "LCM": "lcm", "Ker": "ker", "ℜ": "Re",
    "ℑ": "Im", "Sin": "sin", "Cos": "cos", "Tan": "tan", "Ln": "ln",
}  # fmt: skip
# The names that LaTeX has a command for.
NAMED_OPERATORS = frozenset(
    "sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan exp "
    "ln log lg det dim ker deg arg gcd hom max min "
    "sup inf lim limsup liminf Pr".split()
)
LIMITS = frozenset({"lim", "limsup", "liminf"})
EXTREMA = frozenset({"max", "min", "sup", "inf", "argmax", "argmin"})

ORDERS = frozenset("< > ≤ ≥".split())
RELATIONS = ORDERS | set(
    "= ≠ ≈ ≡ ≢ ∼ ≁ ≃ ≅ ≇ ≔ ≕ ≜ ∝ ≍ ≐ ≪ ≫ ≲ ≳ ≺ ≻ ⪯ ⪰ ≼ ≽ ≮ ≯ ≰ ≱ ∈ ∉ ∋ ⊂ ⊃ ⊆ ⊇ ⊊ ⊋ ⊄ ⊈ ⊑ ⊏ ∣ ∤ ∥ ⊥ ⟂ ⊲ ⊳ ⊴ ◁ ▷ "
    "→ ← ↦ ↪ ↠ ↛ ⇀ ⇉ ↑ ↓ ↗ ↘ ⊢ ⊨ ⊧ ⊬ ⊭".split()
)
MIRRORED = {">": "<", "≥": "≤", "⊃": "⊂", "⊇": "⊆", "⊋": "⊊", "∋": "∈", "≫": "≪", "≻": "≺"}
SYMMETRIC = frozenset("= ≠ ≈ ≡ ≢ ≅ ≃ ∥ ⊥ ⟂".split())
IMPLICATIONS = frozenset("⇒ ⇐ ⇔".split())
SET_OPERATIONS = frozenset("∪ ∩ ∖ ⊕ ⊔ ⊓ ⊎ ⊖".split())
PRODUCTS = frozenset("∘ ⊗ ⊙ ∗ ⋆ ∙ ⋊ ⋉ ⋄ ≀".split())
SIGNS = frozenset("+ − ± ∓".split())
ITERATED = frozenset("∑ ∏ ⋃ ⋂ ⨁ ⨂ ∐ ⋁ ⋀ ⨆".split())
INTEGRALS = frozenset("∫ ∬ ∭ ∮".split())
PREFIXES = frozenset("∇ ∂ ∠ ∡ △ # □ ◊".split())
CONSTANTS = frozenset("π e i ∞ ∅ ℕ ℤ ℚ ℝ ℂ ℵ ⊤".split())
# Superscripts that name an operation, where anything else is an exponent.
MARKS = frozenset("∗ ⋆ † ⊥ ⟂ ⊤ + − ± × ∘ # ∨ ∁ ♯".split())

OPENING = {"(": ")", "[": "]", "{": "}", "⟨": "⟩", "⌊": "⌋", "⌈": "⌉"}
CLOSING = frozenset(OPENING.values())
BARS = frozenset("|‖")

# Glyphs that differ only in how they are drawn.
SAME_GLYPH = {
    "-": "−", "⩽": "≤", "⩾": "≥", "≦": "≤", "≧": "≥", "⟶": "→", "⟵": "←", "⟼": "↦", "⟹": "⇒", "⟸": "⇐", "⟺": "⇔",
    "↔": "⇔", "⟷": "⇔", "⋯": "…", "⋮": "…", "⋱": "…", "·": "⋅", "*": "∗", "\\": "∖", "⧵": "∖", "∶": ":", "⌀": "∅",
    "•": "∙", "'": "′", "∆": "Δ", "~": "∼", "◻": "□", "⫋": "⊊", "ℎ": "h", "µ": "μ", "∕": "/",
}  # fmt: skip

# Words inside a formula, and the symbol that each stands for.
CONNECTIVES = {
    **dict.fromkeys(("if", "for", "when", "where", "with", "as", "whenever", "on", "at", "provided", "since"), "if"),
    **dict.fromkeys(("for all", "for every", "for each", "for any"), "∀"),
    **dict.fromkeys(("such that", "s.t.", "st", "subject to"), ":"),
    **dict.fromkeys(("implies", "then", "so", "hence", "thus", "therefore"), "⇒"),
    **dict.fromkeys(("iff", "if and only if"), "⇔"),
    **dict.fromkeys(("otherwise", "else", "elsewhere"), "otherwise"),
    "for some": "∃", "and": "and", "or": "or", "in": "∈", "mod": "mod", "modulo": "mod",
}  # fmt: skip
