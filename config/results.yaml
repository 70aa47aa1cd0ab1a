# What a table or figure changes in any budget. Your own settings override these.
table1: {variants: all}
table2: {variants: [I, IhatS]}
table3: {variants: [I, IhatS], source: all}
table5: &five_lambdas {variants: [IS], lambdas: [0, 0.25, 0.5, 0.75, 1]}
figure7: *five_lambdas
figure8: {variants: [IS], lambdas: [0.0625, 0.25, 0.5, 1], targets: [shape, texture]}
