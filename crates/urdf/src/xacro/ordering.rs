//! `sorted`, `sort`, `min` and `max`, which may call a function of the file for each item's key.

use super::Expander;
use super::python::{self, Keyed, Value};
use crate::Error;

impl Expander<'_> {
    /// `named` holds the keywords and their values. `sort` gives the sorted items, as `sorted` does.
    pub(super) fn order(&mut self, name: &str, values: Vec<Value>, named: &[(Value, Value)]) -> Result<Value, Error> {
        self.weigh(&values)?;
        let is_sorting = name.starts_with("sort");
        let keywords = ["key", if is_sorting { "reverse" } else { "default" }].map(Value::text);
        if let Some((unknown, _)) = named.iter().find(|entry| !keywords.contains(&entry.0)) {
            return Err(self.error(format!("{name} has no keyword `{unknown}`")));
        }
        let [key, option] = keywords.map(|keyword| named.iter().find(|entry| entry.0 == keyword).map(|entry| &entry.1));
        let items = match &values[..] {
            [items] => self.checked(items.items())?,
            [_, _, ..] if !is_sorting && option.is_none() => values,
            _ => {
                return Err(
                    self.error(format!("{name} does not take the arguments {}", Value::Tuple(values.into()).quoted()))
                );
            }
        };
        let items = self.keyed(items, key.filter(|&key| *key != Value::None))?;
        let result = match option {
            _ if is_sorting => python::sorted(items, option.is_some_and(Value::is_true)).map(Value::list),
            Some(default) if items.is_empty() => Ok(default.clone()),
            _ => python::extreme(name, &items),
        };
        self.weighed(self.checked(result)?)
    }

    fn keyed(&mut self, items: Vec<Value>, key: Option<&Value>) -> Result<Vec<Keyed>, Error> {
        let Some(key) = key else { return Ok(items.into_iter().map(|item| (item.clone(), item)).collect()) };
        let keys = items.iter().map(|item| self.deeper(|this| this.apply(key, vec![item.clone()])));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        // Only now, since a later call can lengthen an earlier key.
        self.weigh(&keys)?;
        Ok(keys.into_iter().zip(items).collect())
    }
}
