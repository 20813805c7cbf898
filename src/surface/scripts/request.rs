//! One request, as a call's arguments give it.

use crate::surface::url::{ANY_METHOD, is_method};
use crate::syntax::script::requests::Call;
use crate::syntax::script::templates::{self, Argument, Piece, Template, looks_like_path};

#[derive(Clone, PartialEq)]
pub(super) struct Request {
    pub urls: Vec<Template>,
    /// Its `method` and `spread` count.
    pub options: Argument,
    /// The client that it goes through.
    pub base: Vec<Template>,
    /// The name in `functions` that it goes through.
    pub sender: Option<String>,
}

pub(super) fn method(name: &str) -> Argument {
    Argument { method: Some(templates::text(name.to_uppercase())), ..Argument::default() }
}

impl Request {
    pub(super) fn new(urls: Vec<Template>, options: Argument) -> Self {
        Self { urls, options, base: Vec::new(), sender: None }
    }

    /// `f(url, options)`, `f(options)` or `f("POST", url)`.
    pub(super) fn of_arguments(arguments: &[Argument]) -> Option<Self> {
        let (first, second) = (arguments.first()?, arguments.get(1));
        let names_method =
            |it: &Template| matches!(&it[..], [Piece::Text(name)] if is_method(name));
        Some(match (&first.url, second) {
            (Some(urls), _) => Self::new(urls.clone(), first.clone()),
            (_, Some(url)) if first.texts.iter().all(names_method) => Self::new(
                url.texts.clone(),
                Argument { method: Some(first.texts.clone()), ..Argument::default() },
            ),
            (_, Some(second)) if second.texts.iter().all(names_method) => Self::new(
                first.texts.clone(),
                Argument { method: Some(second.texts.clone()), ..Argument::default() },
            ),
            (_, Some(options)) => Self::new(first.texts.clone(), options.clone()),
            (_, None) => Self::new(first.texts.clone(), Argument { spread: None, ..first.clone() }),
        })
    }

    /// What a function that is not known would send, if it is given a path.
    pub(super) fn of_unknown(call: &Call) -> Option<Self> {
        let mut request =
            Self::of_arguments(&call.arguments).filter(|it| it.urls.iter().any(looks_like_path))?;
        let name = call.callee.rsplit('.').next()?;
        if request.options.method.is_none() {
            request.options = method(if call.callee == "window.open" {
                "GET"
            } else if is_method(name) {
                name
            } else {
                ANY_METHOD
            });
        }
        Some(request)
    }

    /// A wrapper's request, for one call of the wrapper.
    pub(super) fn given(&self, arguments: &[Argument]) -> Self {
        let texts: Vec<_> =
            arguments.iter().map(|it| it.url.as_ref().unwrap_or(&it.texts).clone()).collect();
        let mut options = self.options.clone();
        options.method = options.method.map(|method| templates::applied(&method, &texts));
        if let Some(Piece::Parameter(index, ..)) = options.spread {
            let given = arguments.get(index).cloned().unwrap_or_default();
            (options.method, options.spread) = (given.method.or(options.method), given.spread);
        }
        Self { urls: templates::applied(&self.urls, &texts), options, ..self.clone() }
    }
}
