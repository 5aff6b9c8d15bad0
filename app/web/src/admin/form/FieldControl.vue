<script setup lang="ts">
import { ElCheckbox, ElCheckboxGroup, ElInput, ElOption, ElSelect, ElSwitch } from 'element-plus'
import { computed, type Ref } from 'vue'
import { valueLabel } from '../../consoles/labels'
import ReferencePicker from '../../consoles/ReferencePicker.vue'
import { t } from '../wording'
import type { Field } from './fields'
import ParsedText from './ParsedText.vue'
import SecretInput from './SecretInput.vue'

const { field } = defineProps<{ field: Field }>()
const value = defineModel<unknown>()

// The field's control says which of these it is.
const text = value as Ref<string | null>
const list = value as Ref<string[]>
const flag = value as Ref<boolean>

const shape = computed(() => (field.multiline ? { type: 'textarea', autosize: { minRows: /^(system_prompt|text|rules)$/.test(field.name) ? 6 : 2, maxRows: 18 } } : {}))

function typed(input: string) {
  if (input) value.value = field.control === 'number' ? Number(input) : input
  else value.value = field.nullable ? null : field.control === 'text' && !field.required ? '' : undefined
}
</script>

<template>
  <ElSwitch v-if="field.control === 'switch'" v-model="flag" />
  <ElCheckboxGroup v-else-if="field.control === 'choice' && field.many" v-model="list" class="boxes">
    <ElCheckbox v-for="choice in field.choices" :key="String(choice)" :value="choice" :label="valueLabel(choice, field.name)" />
  </ElCheckboxGroup>
  <ElSelect v-else-if="field.control === 'choice'" v-model="text" :clearable="field.nullable" :value-on-clear="null" :placeholder="t(field.nullable ? 'byDefault' : 'choose')">
    <ElOption v-for="choice in field.choices" :key="String(choice)" :value="choice" :label="valueLabel(choice, field.name)" />
  </ElSelect>
  <template v-else-if="field.control === 'reference' && field.source">
    <!-- Where a list may be null, that means all, and an empty one means none. -->
    <ElCheckbox v-if="field.many && field.nullable" :model-value="value === null" :label="t('all')" @change="value = $event ? null : []" />
    <ReferencePicker
      v-if="!field.many || value"
      :model-value="text"
      :source="field.source"
      :multiple="field.many"
      @update:model-value="value = $event ?? (field.many ? [] : null)"
    />
  </template>
  <ParsedText v-else-if="field.control === 'lines' || field.control === 'json'" v-model="value" :format="field.control" />
  <SecretInput v-else-if="field.control === 'secret'" v-model="text" :multiline="field.multiline" />
  <ElInput v-else-if="field.control === 'number'" :model-value="text" type="number" v-bind="field.range" :required="!field.nullable" @input="typed" />
  <ElInput v-else :model-value="text" v-bind="shape" :required="field.required" @input="typed" />
</template>

<style scoped>
.boxes {
  width: 100%;
  columns: 230px;
}
.boxes > * {
  display: flex;
  break-inside: avoid;
}
</style>
