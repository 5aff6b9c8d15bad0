<script setup lang="ts">
import { Delete, Plus } from '@element-plus/icons-vue'
import { ElButton, ElFormItem } from 'element-plus'
import IconButton from '../../components/IconButton.vue'
import { fieldLabel } from '../../consoles/labels'
import { t } from '../../wording'
import { wording } from '../../wording/define'
import FieldControl from './FieldControl.vue'
import { type Field, initialValues, type Values } from './fields'

const { kind } = defineProps<{ kind: string; fields: Field[] }>()
const values = defineModel<Values>({ required: true })

const helpFor = ({ name }: Field) => wording(`help.${kind}.${name}`) ?? wording(`help.${name}`)
const set = ({ name }: Field, value: unknown) => (values.value = { ...values.value, [name]: value })
const rowsOf = ({ name }: Field) => values.value[name] as Values[]
const isWide = (field: Field) => field.multiline || ['lines', 'json'].includes(field.control) || (field.many && field.control === 'choice')

function replaceRow(field: Field, index: number, ...rows: Values[]) {
  set(field, rowsOf(field).flatMap((row, at) => (at === index ? rows : [row])))
}
</script>

<template>
  <div class="fields">
    <template v-for="field in fields" :key="field.name">
      <fieldset v-if="field.control === 'group'" class="wide">
        <legend>{{ fieldLabel(field.name, kind) }}</legend>
        <p v-if="helpFor(field)" class="faint lead">{{ helpFor(field) }}</p>
        <template v-if="field.many">
          <div v-for="(row, index) in rowsOf(field)" :key="index" class="row">
            <SchemaFields class="grow" :kind="field.name" :fields="field.fields" :model-value="row" @update:model-value="replaceRow(field, index, $event)" />
            <IconButton :icon="Delete" :label="t('remove')" @click="replaceRow(field, index)" />
          </div>
          <ElButton :icon="Plus" class="add" @click="set(field, [...rowsOf(field), initialValues(field.fields)])">{{ t('add') }}</ElButton>
        </template>
        <SchemaFields v-else :kind="field.name" :fields="field.fields" :model-value="values[field.name] as Values" @update:model-value="set(field, $event)" />
      </fieldset>
      <ElFormItem v-else :label="fieldLabel(field.name, kind)" :class="{ wide: isWide(field) }">
        <slot :name="field.name">
          <FieldControl :field :model-value="values[field.name]" @update:model-value="set(field, $event)" />
        </slot>
        <p v-if="helpFor(field)" class="faint">{{ helpFor(field) }}</p>
      </ElFormItem>
    </template>
  </div>
</template>

<style scoped>
.fields {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(min(260px, 100%), 1fr));
  gap: 0 24px;
  align-items: start;
}
.wide {
  grid-column: 1 / -1;
}
p {
  width: 100%;
  margin: 4px 0 0;
  line-height: 1.45;
}
.lead, .add {
  margin: 0 0 14px;
}
fieldset {
  min-width: 0;
  margin: 0 0 18px;
  padding: 8px 16px 0;
  border: 1px solid var(--line);
  border-radius: var(--radius);
}
legend {
  padding: 0 6px;
  font-size: 14px;
  font-weight: 600;
}
</style>
