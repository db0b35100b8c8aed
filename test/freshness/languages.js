/** In each language: a constant, a function that calls `split`, and a bystander. `call` is a bare call of it. */
export const LANGUAGES = [
  {
    path: "a.ts",
    comment: "//",
    wider: ["(text: string)", "(text: string, options: Options)"],
    code: 'export const SEPARATOR = ", ";\n\nexport function parse(text: string): string[] {\n  const words = split(text);\n  return words;\n}\n\nexport function other() {\n  return 1;\n}\n',
  },
  {
    path: "a.js",
    comment: "//",
    wider: ["parse(text)", "parse(text, options)"],
    code: 'const SEPARATOR = ", ";\n\nclass Reader {\n  parse(text) {\n    const words = split(text);\n    return words;\n  }\n\n  other() {\n    return 1;\n  }\n}\n',
  },
  {
    path: "a.py",
    comment: "#",
    wider: ["parse(text)", "parse(text, options)"],
    code: 'SEPARATOR = ", "\n\ndef parse(text):\n    words = split(text)\n    return words\n\ndef other():\n    return 1\n',
  },
  {
    path: "a.go",
    comment: "//",
    wider: ["(text string)", "(text string, options int)"],
    code: 'package a\n\nconst SEPARATOR = ", "\n\nfunc parse(text string) []string {\n\twords := split(text)\n\treturn words\n}\n\nfunc other() int {\n\treturn 1\n}\n',
  },
  {
    path: "a.rs",
    comment: "//",
    wider: ["(text: &str)", "(text: &str, options: u8)"],
    code: 'const SEPARATOR: &str = ", ";\n\npub fn parse(text: &str) -> Vec<String> {\n    let words = split(text);\n    return words;\n}\n\nfn other() -> u8 {\n    return 1;\n}\n',
  },
  {
    path: "A.java",
    comment: "//",
    wider: ["(String text)", "(String text, int options)"],
    code: 'class A {\n  static final String SEPARATOR = ", ";\n\n  String[] parse(String text) {\n    var words = split(text);\n    return words;\n  }\n\n  int other() {\n    return 1;\n  }\n}\n',
  },
  {
    path: "A.cs",
    comment: "//",
    wider: ["(string text)", "(string text, int options)"],
    code: 'namespace Shop;\n\nclass A\n{\n  const string SEPARATOR = ", ";\n\n  string[] parse(string text)\n  {\n    var words = split(text);\n    return words;\n  }\n\n  int other()\n  {\n    return 1;\n  }\n}\n',
  },
  {
    path: "a.c",
    comment: "//",
    wider: ["(char *text)", "(char *text, int options)"],
    code: '#define SEPARATOR ", "\n\nint parse(char *text) {\n  int words = split(text);\n  return words;\n}\n\nint other(void) {\n  return 1;\n}\n',
  },
  {
    path: "a.cpp",
    comment: "//",
    wider: ["(Text text)", "(Text text, int options)"],
    code: 'const char *SEPARATOR = ", ";\n\nclass A {\npublic:\n  int parse(Text text) {\n    int words = split(text);\n    return words;\n  }\n\n  int other() {\n    return 1;\n  }\n};\n',
  },
  {
    path: "a.rb",
    comment: "#",
    wider: ["parse(text)", "parse(text, options)"],
    code: 'SEPARATOR = ", "\n\ndef parse(text)\n  words = split(text)\n  return words\nend\n\ndef other\n  return 1\nend\n',
  },
  {
    path: "a.php",
    comment: "//",
    wider: ["parse($text)", "parse($text, $options)"],
    code: '<?php\nconst SEPARATOR = ", ";\n\nfunction parse($text) {\n  $words = split($text);\n  return $words;\n}\n\nfunction other() {\n  return 1;\n}\n',
  },
  {
    path: "a.sh",
    comment: "#",
    code: 'SEPARATOR=", "\n\nparse() {\n  split "$1"\n  return 0\n}\n\nother() {\n  return 1\n}\n\nparse\n',
  },
];
