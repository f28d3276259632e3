// Small files of other profilers, whose answers can be worked out by eye.

export const FOLDED = `_start;main;solve;multiply 400
_start;main;solve;precondition;multiply 100
_start;main;solve;precondition 150
_start;main;solve 50
_start;main;assemble;integrate 200
_start;main;assemble 25
_start;main;write_output 75
`;

export const PETSC_XML = `<root><petscroot>
<timertree><totaltime>10.</totaltime>
<event><name>KSPSolve</name>
<time><avgvalue>60</avgvalue><minvalue>50</minvalue><maxvalue>70</maxvalue>
<minloc>0</minloc><maxloc>1</maxloc></time><ncalls><value>2.</value></ncalls>
<events>
<event><name>MatMult</name><time><value>20</value></time><ncalls><value>15</value></ncalls></event>
<event><name>self</name><time><value>40</value></time></event>
</events></event>
<event><name>MatAssemblyEnd</name><time><value>30</value></time>
<ncalls><value>1</value></ncalls></event>
</timertree></petscroot></root>
`;

export const CALLGRIND = `# callgrind format
events: Ir

fl=a.c
fn=main
1 100
cfn=solve
calls=2 10
2 900

fn=solve
10 300
cfn=multiply
calls=40 20
11 600

fn=multiply
20 600
`;

export const MARKUP_NAMES = [
  "vector<int>::at",
  "a&b&amp",
  `say"it's"\\`,
  "</script><script>alert(1)</script>",
  "<!--<script>",
  "<img/src=x/onerror=alert(2)>",
  "]]><image/href='x'/>",
];

/** Each name is a leaf under main, heavy enough to be drawn. */
export const AWKWARD = Buffer.concat(
  [
    ...MARKUP_NAMES,
    "control\x01\x1b[31m\x7fbytes",
    "not\u2028a\uffffcharacter",
    Buffer.from("bad\xff\xc3(utf8", "latin1"),
    "long".repeat(2500),
  ].flatMap((name) => ["main;", name, " 10\n"].map((part) => Buffer.from(part))),
);
