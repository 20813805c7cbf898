//! What holds only for the projects of one framework.

pub mod nextcloud {
    //! Nextcloud apps, which the six-bucket scan was made for. Paths start at the app's folder.

    /// The file that every app has.
    pub const MARKER: &str = "appinfo/info.xml";

    /// Entities and migrations need no tag.
    pub fn is_boilerplate(path: &str) -> bool {
        path.ends_with(".php")
            && (path.starts_with("lib/Db/") || path.starts_with("lib/Migration/"))
    }

    pub fn is_app_code(path: &str) -> bool {
        (path.starts_with("lib/") || path.starts_with("src/"))
            && !matches!(path, "src/main.js" | "src/bootstrap.js")
    }

    pub const CONFORMANCE: &str = include_str!("nextcloud.toml");
}
