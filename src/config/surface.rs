//! `[surface]`: the layers of a chain, and its exemptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

use super::patterns::{Globs, IdPattern};

/// A chain of layers, each of which must reach the next.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Surface {
    /// In order, from the wire to the user interface.
    pub layers: Layers,
    /// Gaps that are meant.
    pub allow: Vec<Exemption>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<Checked>")]
#[schemars(with = "Vec<Layer>", inline)]
pub struct Layers(Vec<Layer>);

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Layer {
    /// As findings and exemptions name it.
    pub name: String,
    pub kind: LayerKind,
    /// Its files, as globs from the root.
    #[serde(default)]
    pub paths: Globs,
    /// The layer that must reach this one. Default: the one before it.
    pub follows: Option<String>,
    /// `grpc-client`: the expression that holds the stub, as in `self._stub`. Default: any stub of
    /// a service in the layer before.
    pub receiver: Option<String>,
    /// `fastapi`: the application or its factory, as in `app.main:app`.
    pub app: Option<String>,
    /// `http-calls`: functions and objects that send requests, beside `fetch`, `axios` and the like.
    #[serde(default)]
    pub functions: Vec<String>,
    /// `http-calls`: the values that a name in a URL can have. `*` is one segment.
    #[serde(default)]
    pub variables: BTreeMap<String, Values>,
    /// `http-calls`: the hosts that are the project's own, beside `localhost`.
    #[serde(default)]
    pub hosts: Vec<String>,
    /// `fastapi`, `openapi` and `http-calls`: what goes before each path, as a proxy or a base URL adds it.
    pub prefix: Option<String>,
    /// `pattern`: a regular expression. Its group `key`, or its groups `method` and `path`, name an item.
    pub pattern: Option<IdPattern>,
    /// `pattern`: whether keys are compared without case, `_` and `-`.
    #[serde(default)]
    pub loose: bool,
    /// `pattern`: whether an item that the layer before lacks is a gap too.
    #[serde(default)]
    pub both_ways: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, serde::Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum LayerKind {
    GrpcService,
    GrpcClient,
    Fastapi,
    Openapi,
    HttpCalls,
    Pattern,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a string, or a list of strings")]
pub enum Values {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Exemption {
    /// The name of the layer in which the chain breaks.
    pub layer: String,
    /// As `reqlens surface` prints it. `**` stands for any text.
    pub key: String,
    /// Why the gap is meant.
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(with = "String", inline)]
pub struct Reason(pub String);

/// A layer that is checked as it is read, so that an error has its line.
#[derive(Deserialize)]
#[serde(try_from = "Layer")]
struct Checked(Layer);

impl Surface {
    /// Whether a layer names this file.
    pub fn reads(&self, path: &str) -> bool {
        self.layers.iter().any(|layer| layer.paths.matches(path))
    }
}

impl Layers {
    /// The index of the layer that must reach the one at `index`. Services begin a new chain, and
    /// so do routes that come after calls.
    pub fn before(&self, index: usize) -> Option<usize> {
        if let Some(name) = &self[index].follows {
            return self.iter().position(|layer| layer.name == *name);
        }
        let before = index.checked_sub(1)?;
        let begins = self[index].kind == LayerKind::GrpcService
            || (self[index].kind.has_routes() && self[before].kind == LayerKind::HttpCalls);
        (!begins).then_some(before)
    }
}

impl LayerKind {
    pub fn has_routes(self) -> bool {
        matches!(self, Self::Fastapi | Self::Openapi)
    }
}

impl Values {
    pub fn all(&self) -> &[String] {
        match self {
            Self::One(value) => std::slice::from_ref(value),
            Self::Several(values) => values,
        }
    }
}

impl std::ops::Deref for Layers {
    type Target = [Layer];

    fn deref(&self) -> &[Layer] {
        &self.0
    }
}

impl TryFrom<Vec<Checked>> for Layers {
    type Error = String;

    fn try_from(layers: Vec<Checked>) -> Result<Self, String> {
        use LayerKind::*;
        let layers = Self(layers.into_iter().map(|checked| checked.0).collect());
        for (index, Layer { name, follows, kind, .. }) in layers.iter().enumerate() {
            let is_earlier = |name: &String| layers[..index].iter().any(|it| it.name == *name);
            if is_earlier(name) {
                return Err(format!("two layers are named `{name}`; rename one"));
            }
            if let Some(follows) = follows.as_ref().filter(|follows| !is_earlier(follows)) {
                return Err(format!(
                    "layer `{name}` follows `{follows}`, which is no layer above it"
                ));
            }
            let Some(before) = layers.before(index).map(|before| &layers[before]) else { continue };
            if !matches!(
                (before.kind, kind),
                (Pattern, _)
                    | (_, Pattern)
                    | (GrpcService, GrpcClient | GrpcService)
                    | (GrpcClient | Fastapi | Openapi, Fastapi | Openapi)
                    | (Fastapi | Openapi, HttpCalls)
            ) {
                return Err(format!(
                    "layer `{name}` cannot follow `{}`; the order is grpc-service, grpc-client, \
                        fastapi or openapi, http-calls, and `follows` names another layer",
                    before.name
                ));
            }
        }
        Ok(layers)
    }
}

impl TryFrom<Layer> for Checked {
    type Error = String;

    fn try_from(layer: Layer) -> Result<Self, String> {
        use LayerKind::*;
        let keys: [(&str, bool, &[LayerKind]); 9] = [
            ("receiver", layer.receiver.is_some(), &[GrpcClient]),
            ("app", layer.app.is_some(), &[Fastapi]),
            ("functions", !layer.functions.is_empty(), &[HttpCalls]),
            ("variables", !layer.variables.is_empty(), &[HttpCalls]),
            ("hosts", !layer.hosts.is_empty(), &[HttpCalls]),
            ("prefix", layer.prefix.is_some(), &[Fastapi, Openapi, HttpCalls]),
            ("pattern", layer.pattern.is_some(), &[Pattern]),
            ("loose", layer.loose, &[Pattern]),
            ("both_ways", layer.both_ways, &[Pattern]),
        ];
        let stray = keys.iter().find(|(_, is_set, kinds)| *is_set && !kinds.contains(&layer.kind));
        let problem = match (stray, layer.kind) {
            (Some((key, ..)), _) => format!("has `{key}`, which its kind does not take"),
            (_, Fastapi) if layer.app.is_none() && layer.paths.is_empty() => {
                "needs `app`, as in `app = \"app.main:app\"`".into()
            }
            (_, Fastapi) => return Ok(Self(layer)),
            _ if layer.paths.is_empty() => "needs `paths`".into(),
            (_, Pattern) if layer.pattern.is_none() => "needs `pattern`".into(),
            _ => return Ok(Self(layer)),
        };
        Err(format!("layer `{}` {problem}", layer.name))
    }
}

impl TryFrom<String> for Reason {
    type Error = &'static str;

    fn try_from(reason: String) -> Result<Self, Self::Error> {
        if reason.trim().is_empty() {
            return Err("an exemption needs a `reason`; say why the gap is meant");
        }
        Ok(Self(reason))
    }
}
