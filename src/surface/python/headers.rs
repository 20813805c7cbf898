//! What the head of a `def` or a `class` gives: bases, decorators, parameters and dependencies.

use super::flow::{BASES, Flow, Placed, RESULT};
use super::values::{Kind, Known, ScopeId, Value, Values};
use crate::syntax::python::program::ScopeKind;
use crate::text::TextRange;

impl Flow<'_> {
    /// A definition's decorators, parameters and bases, whose names are those of the scope around it.
    pub(super) fn header(&mut self, id: ScopeId) {
        let Placed { scope, parent: Some(outer), .. } = self.scopes[id] else { return };
        let is_class = scope.kind == ScopeKind::Class;
        for part in &scope.header {
            let values = self.evaluate(outer, part);
            self.write(id, if is_class { BASES } else { RESULT }, &values);
        }
        let mut is_handler = false;
        for decorator in &scope.decorators {
            let registered = self.uses.registrations.len();
            let decorator = self.evaluate(outer, decorator);
            let own = Values::from(if is_class { Kind::Class(id) } else { Kind::Function(id) });
            for registration in &mut self.uses.registrations[registered..] {
                (registration.handlers, is_handler) = (own.clone(), true);
            }
            self.call(outer, &decorator, vec![(None, own)], TextRange::default());
        }
        let class = self.class_of(id).filter(|_| !self.is_decorated(id, &["staticmethod"]));
        for (index, parameter) in scope.parameters.iter().enumerate() {
            let mut values = Values::default();
            for part in parameter.annotation.iter().chain(&parameter.default) {
                values.merge(&self.evaluate(outer, part));
            }
            for kind in values.clone().kinds() {
                match kind {
                    Kind::Dependency(dependency) => {
                        let is_class = self.scopes[dependency].scope.kind == ScopeKind::Class;
                        let kind = if is_class { Kind::Class } else { Kind::Function };
                        self.uses.certain.push(kind(dependency));
                        let given =
                            self.call(outer, &kind(dependency).into(), Vec::new(), parameter.name);
                        values.merge(&given.boxed(false));
                    }
                    // A bare `Depends()` makes the annotated class.
                    Kind::Instance(class) if values.has(Kind::Library(Known::Depends)) => {
                        self.uses.certain.push(Kind::Class(class));
                    }
                    _ => {}
                }
            }
            let is_given = |value: &Value| {
                !matches!(value.kind, Kind::Dependency(_) | Kind::Library(Known::Depends))
            };
            let mut given: Values = values.iter().filter(is_given).collect();
            if (is_handler || scope.name.is_empty()) && values.iter().all(|value| is_given(&value))
            {
                given.add(Kind::Foreign);
            }
            if let Some(class) = class.filter(|_| index == 0) {
                let is_of_class = self.is_decorated(id, &["classmethod"]);
                given.add(if is_of_class { Kind::Class(class) } else { Kind::Instance(class) });
            }
            self.write(id, self.text(id, parameter.name), &given);
        }
    }
}
