<script setup lang="ts">
import { ElFormItem, ElOption, ElSelect } from 'element-plus'

/** A choice of several. What choosing none means is told by `placeholder`. */
defineProps<{ label: string; placeholder: string; options?: { id: string; name: string }[] }>()
const chosen = defineModel<string[]>({ required: true })
</script>

<template>
  <ElFormItem v-if="options?.length" :label>
    <ElSelect v-model="chosen" multiple filterable :placeholder>
      <ElOption v-for="{ id, name } in options" :key="id" :value="id" :label="name" />
    </ElSelect>
  </ElFormItem>
</template>
