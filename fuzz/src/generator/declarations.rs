//! Writes a program's types, variables and functions. Each adds the productions that use it, so
//! code only ever refers to what is declared before it, and nothing recurses by accident.

use super::context::Abilities;
use super::writer::{Variable, Writer};

/// What a function may do without telling its callers.
const UNDECLARED: Abilities = Abilities::CALL.union(Abilities::HAZARD);

struct Field {
    name: String,
    ty: String,
    mutable: bool,
}

impl Writer {
    pub fn global(&mut self, abilities: Abilities) -> String {
        let context = self.start(abilities & Abilities::CALL, 100, 200);
        let (ty, declaration) = (self.storable_type(), self.pick(&["var ^!", "var ^!", "let ^"]));
        self.write(&format!("{declaration}g:{ty} = ${ty}"), context);
        self.variables.last().map(|variable| variable.name.clone()).unwrap_or_default()
    }

    /// Never one that a later type belongs to, or values could nest without end.
    fn field_type(&mut self) -> String {
        Some(self.storable_type())
            .filter(|ty| !ty.contains("Record") && !ty.contains("Probe"))
            .unwrap_or("Num".into())
    }

    fn fields(&mut self, count: u32) -> Vec<Field> {
        // Few names, so that types share them at different positions.
        let mut names = ["a", "b", "c", "d"];
        names.rotate_left(self.rng.u32(..4) as usize);
        let names = names.into_iter().take(count as usize);
        names
            .map(|name| Field { name: name.into(), ty: self.field_type(), mutable: self.chance(80) })
            .collect()
    }

    pub fn structure(&mut self, abilities: Abilities) -> String {
        let name = self.fresh_name("S");
        let count = self.rng.u32(1..=3);
        let mut fields = self.fields(count);
        fields.insert(
            self.rng.u32(..=count) as usize,
            Field { name: "id".into(), ty: "Int".into(), mutable: true },
        );
        let (is_guarded, has_init) = (self.chance(35), self.chance(30));

        let mut lines = format!("struct {name} {{;");
        lines.extend(
            fields.iter().map(|field| format!("{}{};", if field.mutable { "var " } else { "" }, field.name)),
        );
        lines += if is_guarded { "var level = $0..9;}" } else { "var next;}" };
        let context = self.start(Abilities::empty(), 30, 300);
        self.write(&lines, context);
        let values = |style: fn(&Field) -> String| Vec::from_iter(fields.iter().map(style)).join(", ");
        if has_init {
            let stores = values(|field| format!("self.{0} = {0}", field.name)).replace(", ", ";");
            self.write(
                &format!("{name}:init({}) {{;{stores};}}", values(|field| field.name.clone())),
                context,
            );
        }
        let (positional, named) = (
            values(|field| format!("${}", field.ty)),
            values(|field| format!("{}: ${}", field.name, field.ty)),
        );
        // Any assignment to a guarded instance commits, and so may find the invariant broken.
        let needs = if is_guarded { " ?raise" } else { "" };
        let mut rules = format!(
            "[{name}]\n`3 base -raise`{name}{{{positional}}}\n`3 -raise`{name}{{{named}}}\n`1` copy(${name})
             `1{needs}` (${name} with {{id: $Int}})
             [Record]\n`base` ${name}\n[Probe]\n`base` ${name}\n[Type]\n`1` {name}
             [statement]\n`1` var ^!s:{name} = ${name}
             `2{needs}` let ^a:{name} = @x:{name};let ^b:{name} = if $Bool then @x else ${name};\
             repeat $3..9 `x9`{{;@a.id += 1;@b.id += @a.id % 3;checksum += @a.id % 7;}}\n"
        );
        if is_guarded {
            self.write(
                &format!("{name}:invariant {{;self.level % $3..7 != -1;self.level < $20..300;}}"),
                context,
            );
            rules += &format!(
                "`6` fn ^f:Own(^s:{name}) `closure +raise`{{;@s.level = $Small;$block;@s.level += $Small;\
                 if $Bool then @s.level = $Small;}};let ^x:{name} = ${name};io.println([@f(@x), @x.level])
                 `4` fn ^f:Own(a, b) `closure +raise`{{;a.level -= $Small % 9;if $Bool then b.level += $Small;\
                 b.id = $Int;if tick == $Late then a.level += 0.5;a.level = Int(a.level);$block;}};\
                 let ^x:{name} = ${name};let ^y:{name} = if $Bool then @x else ${name};\
                 repeat $2..6 `x6`{{;io.println([@f(@x, @y), @x.level, @y.level, @y.id]);}}
                 `6 ?raise` @{name}.level = $Small\n`3 ?raise` @{name}.level += $Small % 9
                 `1 ?raise` let ^s:{name} = ${name} with {{level: $Small}}\n[Small]\n`3` (@{name}.level % 300)\n"
            );
        } else {
            // Chains and cycles, which nothing but the collector follows to the end.
            rules += &format!(
                "`3 =30` let ^s:{name} = ${name};fn ^store:Own(n) {{;@s.next = [f\"held for a while {{n}}\"];}};\
                 repeat $2..6 as ^i:Own {{;@store(@i);\
                 let _ = [f\"some garbage {{@i}}\", [@i]];io.print(@s.next);}}
                 `3` repeat $5..20 as ^i:Own `x20`{{;let ^a:{name} = ${name};let ^b:Own = [@a];\
                 if tick >= $Late and @i > $0..9 then @b[0].id = len(String(@i));checksum += @a.id % 7;}}
                 `3 =20` let ^s:{name} = ${name};@s.next = if tick < $Late then ${name} else [$Record, none][tick % 2];\
                 repeat $3..9 {{;if @s.next != none then checksum += @s.next.id % 7;}}
                 `1` @{name}.next = $Any\n`1` @s:{name}.next = [@s]
                 `1 =200` var ^n:Own = none;repeat $9..40 `x40`{{;let node = copy(${name});node.next = @n;@n = node;}};\
                 while @n != none {{;checksum += @n.id % 7;@n = @n.next;}}\n"
            );
        }
        for Field { name: field, ty, mutable } in &fields {
            rules += &format!("[{ty}]\n`5` @{name}.{field}\n`1` ${name}.{field}\n[statement]\n");
            rules.extend(mutable.then(|| format!("`4{needs}` @{name}.{field} = ${ty}\n")));
            rules
                .extend((*mutable && ty == "Int").then(|| format!("`2{needs}` @{name}.{field} += $Small\n")));
        }
        self.write(&format!("{name}:probe(n) {{;return (self.id * $2..9 + n) % 1000003;}}"), context);
        self.declared.read(&rules);
        self.storable.extend([name.clone(), name.clone(), format!("List({name})")]);
        self.storable.extend(["Record", "Probe", "List(Record)", "List(Probe)"].map(String::from));
        if self.chance(70) {
            self.function(abilities, Some(&name));
        }
        name
    }

    /// A struct of numbers that never changes, which native code may take apart and copy.
    pub fn vector(&mut self) -> String {
        let (name, context) = (self.fresh_name("V"), self.start(Abilities::empty(), 30, 300));
        self.write(&format!("struct {name} {{;x;y;}}"), context);
        self.declared.read(&format!(
            "[{name}]\n`base -raise`{name}{{$Float, $Int}}\n`1 -raise`{name}{{$Num, $Int}}
             `3 -raise`{name}{{@v:{name}.x * 0.5 + $Small, (@v.y + 1) % 1000}}\n[Num]\n@{name}.x\n[statement]
             `6` var ^!v:{name} = ${name};repeat $3..12 as ^i:Nat `x12`{{;\
             if @i % $2..3 == 0 then @v = {name}{{@v.x * 0.5 + @i, (@v.y + @i) % 1000}};$block;}};io.println(@v)
             `2` attempt {{;fail {name}{{$Float, tick}};}} failed ^e:Own {{;if tick >= $Late then io.println(@e.message);}}"
        ));
        self.storable.extend([name.clone(), format!("List({name})")]);
        name
    }

    pub fn enumeration(&mut self) -> String {
        let name = self.fresh_name("E");
        let (first, second) = (self.field_type(), self.field_type());
        let context = self.start(Abilities::empty(), 30, 300);
        self.write(&format!("enum {name} {{;Unit;Pair(Int, Whatever?);Held {{ value }};}}"), context);
        self.write(
            &format!("{name}:probe(n) {{;match self {{;when {name}.Pair(a) {{;return (a - n) % 1000003;}};else {{;return $0..9;}};}};}}"),
            context,
        );
        self.declared.read(&format!(
            "[{name}]\n{name}.Unit\n`4 -raise`{name}.Pair($Int, ${first})\n`3 -raise`{name}.Held{{value: ${second}}}
             [Probe]\n`base` ${name}\n[Type]\n`1` {name}\n[Bool]\n`1` (${name} is {name}.Pair)
             [statement]
             `5` match ${name} {{;when {name}.Unit {{;$block;}};when {name}.Pair(^a:Int, ^b:{first}) {{;$block;}};\
             when {name}.Held {{value}} {{;let ^v:{second} = value;$block;}};}}
             `2` match ${name} {{;when {name}.Pair(^a:Int) if @a > $Small {{;$block;}};\
             when {name}.Held {{value}}, {name}.Pair(_, other) {{;io.println([value, other]);}};else {{;$block;}};}}"
        ));
        self.storable.extend([name.clone(), format!("List({name})"), "Probe".into()]);
        name
    }

    /// A function or, with an owner, a method.
    pub fn function(&mut self, allowed: Abilities, owner: Option<&str>) -> String {
        let name = self.fresh_name(if owner.is_some() { "m" } else { "f" });
        let declared =
            Abilities::from_bits_truncate(self.rng.u8(..) | self.rng.u8(..) & self.rng.u8(..)) & allowed;
        let abilities = declared | (allowed & UNDECLARED) | Abilities::RETURN;
        let is_async = abilities.contains(Abilities::SUSPEND) && self.chance(30);
        let (budget, length) = self.pick(&[(10, 60), (40, 200), (200, 500), (600, 900)]);
        let context = self.start(abilities, budget, length);
        self.result = self.storable_type();

        let outer = self.variables.len();
        let (mut header, mut arguments) = (Vec::new(), Vec::new());
        for _ in 0..self.pick(&[0, 1, 1, 2, 2, 3, 7]) {
            let (name, ty, assignable) = (self.fresh_name("p"), self.storable_type(), self.chance(30));
            let annotation = annotation(&ty)
                .filter(|_| self.chance(30))
                .map(|written| format!(": {written}"))
                .unwrap_or_default();
            header.push(format!("{}{name}{annotation}", if assignable { "var " } else { "" }));
            arguments.push(Variable { name, ty, assignable });
        }
        let last = self.fresh_name("p");
        header.push(format!("{last} = $0..9"));
        self.variables.extend(arguments.iter().cloned());
        self.variables.push(Variable { name: last.clone(), ty: "Int".into(), assignable: false });
        self.variables.extend(owner.map(|ty| Variable {
            name: "self".into(),
            ty: ty.into(),
            assignable: false,
        }));

        let keyword = if is_async { "async " } else { "" };
        let start = owner.map_or(format!("fn {name}("), |owner| format!("{owner}:{name}(var self, "));
        let result = annotation(&self.result)
            .map(|written| format!(" -> {written}"))
            .filter(|_| self.chance(30))
            .unwrap_or_default();
        self.write(
            &format!("{keyword}{start}{}){result} {{;$block;return $Result;}}", header.join(", ")),
            context,
        );
        self.variables.truncate(outer);

        let callee = owner.map_or(name.clone(), |owner| format!("${owner}.{name}"));
        let positional: Vec<String> = arguments.iter().map(|argument| format!("${}", argument.ty)).collect();
        let named = arguments.iter().rev().map(|argument| format!("{} = ${}", argument.name, argument.ty));
        let named: Vec<String> = [format!("{last} = $Int")].into_iter().chain(named).collect();
        let mut calls = vec![format!("{callee}({})", positional.join(", ")); 3];
        calls.push(format!("{callee}({})", named.join(", ")));
        calls.push(format!("[{callee}][0]({})", self.pick(&[&positional, &named]).join(", ")));
        self.add_calls(&calls, declared, is_async);
        name
    }

    fn add_calls(&mut self, calls: &[String], declared: Abilities, is_async: bool) {
        let needs = |abilities: Abilities| {
            let names = ((abilities - UNDECLARED) | Abilities::CALL)
                .iter_names()
                .map(|(name, _)| format!(" ?{name}"));
            format!("={}{}", self.cost + 3, String::from_iter(names))
        };
        let (all, handled, ty) = (needs(declared), needs(declared - Abilities::RAISE), &self.result);
        let mut rules = String::new();
        for call in calls {
            rules += &if is_async {
                format!(
                    "[Task({ty})]\n`1 {handled} -raise`{call}\n[statement]\n`1 {handled}` let ^t:Task({ty}) = `-raise`{call}
                     `2 {all}` let ^r:{ty} = await {call}\n"
                )
            } else {
                format!(
                    "[{ty}]\n`2 {all}` {call}\n`1 {handled}` ({call} or_else ${ty})
                     [statement]\n`2 {all}` let ^r:{ty} = {call}\n`1 {handled}` io.println([{call}])\n"
                )
            };
        }
        self.declared.read(&rules);
    }
}

/// How a contract names the type, if one can.
fn annotation(ty: &str) -> Option<&str> {
    match ty.split('(').next()? {
        "Str" => Some("String"),
        "Probe" => Some("Probing"),
        "Num" | "Record" => Some("Whatever"),
        "Any" | "Fn" => None,
        other => Some(other),
    }
}
