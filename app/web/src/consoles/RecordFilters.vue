<script setup lang="ts">
import { ElCheckbox, ElForm, ElFormItem, ElInput, ElOption, ElSelect } from 'element-plus'
import { reactive, ref, watchEffect } from 'vue'
import { useRoute, useRouter } from 'vue-router'
import { fieldLabel, valueLabel } from './labels'
import ReferencePicker from './ReferencePicker.vue'
import { sourceOf } from './references'
import { t } from './wording'

/** The filters are in the page's address, so that a view can be kept and passed on. */
const { filters } = defineProps<{ filters: string[]; choices?: Record<string, string[]> }>()
const route = useRoute()
const router = useRouter()
const values = reactive<Record<string, string | undefined>>({})
watchEffect(() => filters.forEach((name) => (values[name] = route.query[name]?.toString())))

/** On a phone, those after the first are folded away until one is wanted. */
const unfolded = ref(filters.slice(1).some((name) => route.query[name]))

function apply(name: string, value: unknown) {
  router.replace({ query: { ...route.query, [name]: String(value || '').trim() || undefined } })
}
</script>

<template>
  <ElForm class="filters" :class="{ unfolded }" label-position="top" role="search" @submit.prevent>
    <ElFormItem v-for="name in filters" :key="name" :label="name === 'flagged' ? '' : fieldLabel(name)" :class="name">
      <ElCheckbox v-if="name === 'flagged'" :model-value="Boolean(values[name])" :label="t('onlyFlagged')" @change="apply(name, $event)" />
      <ElSelect v-else-if="choices?.[name]" :model-value="values[name]" :placeholder="t('any')" clearable @change="apply(name, $event)">
        <ElOption v-for="value in choices[name]" :key="value" :value :label="valueLabel(value, name)" />
      </ElSelect>
      <ReferencePicker
        v-else-if="sourceOf(name)"
        :model-value="values[name]"
        :source="sourceOf(name)!"
        :placeholder="t('any')"
        @update:model-value="apply(name, $event)"
      />
      <ElInput v-else v-model="values[name]" :type="['since', 'until'].includes(name) ? 'date' : 'search'" @change="apply(name, $event)" />
    </ElFormItem>
    <button v-if="filters.length > 1 && !unfolded" type="button" class="chip" @click="unfolded = true">{{ t('moreFilters') }}</button>
  </ElForm>
</template>

<style scoped>
.filters {
  display: grid;
  grid-template-columns: repeat(auto-fill, minmax(148px, 1fr));
  gap: 10px;
  align-items: end;
  margin-bottom: 18px;
}
.filters > * {
  margin: 0;
}
.filters :deep(.el-form-item__label) {
  margin-bottom: 2px;
  color: var(--faint);
  font-size: 12px;
}
.q {
  grid-column: span 2;
}
.filters :deep(:is(input, .el-input__wrapper)) {
  min-width: 0;
}
@media (min-width: 761px) {
  .chip {
    display: none;
  }
}
@media (max-width: 760px) {
  .filters:not(.unfolded) {
    grid-template-columns: minmax(0, 1fr) auto;
  }
  .filters:not(.unfolded) > .el-form-item {
    grid-column: auto;
  }
  .filters:not(.unfolded) > .el-form-item:not(:first-child) {
    display: none;
  }
}
</style>
